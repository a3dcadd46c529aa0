// The site's own libpbs, loaded when it is needed. Its calls block, and so are made only in a child process.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "model/refusal.hpp"
#include "torque/record.hpp"

namespace lanai::openpbs {

// The library's own layouts.
struct RawAttribute {
  RawAttribute* next = nullptr;
  const char* name = nullptr;
  const char* resource = nullptr;
  const char* value = nullptr;
  int operation = 0;
};
struct RawStatus {
  RawStatus* next = nullptr;
  const char* name = nullptr;
  RawAttribute* attributes = nullptr;
  const char* text = nullptr;
};

class Library {
 public:
  // Throws Error.
  explicit Library(const Path& file);

  [[nodiscard]] bool has(const char* function) const { return find(function) != nullptr; }
  // The arguments must be of the function's very types. Throws Error if there is no such function.
  template <typename Result, typename... Arguments>
  Result call(const char* function, Arguments... arguments) const {
    auto* const address = find(function);
    if (address == nullptr) throw Error{"{} has no {}, and so is not OpenPBS's", file_.string(), function};
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }
  [[nodiscard]] int& last_error() const { return *call<int*>("__pbs_errno_location"); }

 private:
  [[nodiscard]] void* find(const char* function) const;

  Path file_;
  void* handle_;  // it has threads and exit handlers, and so is never unloaded
};

class Link {
 public:
  static constexpr const char* none = nullptr;

  // `server` is empty for the default one. Throws Error.
  Link(const Library& library, const std::string& server);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  [[nodiscard]] int handle() const { return handle_; }

  // All of these throw Error if the server is lost. The first two do if it refuses, too.
  [[nodiscard]] std::vector<torque::Record> list(const char* function) const;
  // With arrays' parents and the subjobs that have begun.
  [[nodiscard]] std::vector<torque::Record> jobs(std::span<const std::string> attributes) const;
  // Even if it has ended, while the server remembers it.
  [[nodiscard]] std::optional<torque::Record> job(const std::string& id, bool from_history) const;
  template <typename... Arguments>
  std::optional<Refusal> request(const char* function, Arguments... arguments) const {
    library_.last_error() = 0;
    return library_.call<int>(function, handle_, arguments...) == 0 ? std::nullopt : std::optional{refusal()};
  }
  [[nodiscard]] std::optional<Refusal> alter(const std::string& job, const torque::Attribute& change) const;

 private:
  [[nodiscard]] Refusal refusal() const;
  [[nodiscard]] std::vector<torque::Record> take(RawStatus* list, std::string_view what) const;

  const Library& library_;
  int handle_;
};

}  // namespace lanai::openpbs
