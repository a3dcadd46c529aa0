// Helpers for tests that use files: the path of a fixture, and a temporary folder that is removed afterwards.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "base/error.hpp"
#include "base/os/file.hpp"
#include "base/os/host.hpp"

namespace lanai::test {

inline Path fixture(const std::string& name) {
  const auto folder = environment("LANAI_FIXTURES");
  return Path{folder.empty() ? "../tests/fixtures" : folder} / name;
}

class Folder {
 public:
  Folder() {
    auto name = (std::filesystem::temp_directory_path() / "lanai-test-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr) throw Error{"cannot create {}", name};
    path_ = name;
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  Path operator/(const std::string& name) const { return path_ / name; }
  Path write(const std::string& name, std::string_view text) {
    std::ofstream{path_ / name, std::ios::binary} << text;
    return path_ / name;
  }

 private:
  Path path_;
};

// The message of the Error that `action` throws.
inline std::string error_from(const auto& action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace lanai::test
