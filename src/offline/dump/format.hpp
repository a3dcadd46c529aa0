// How the values in a dump (a saved pass; see saved_pass.hpp) differ from plain JSON (base/json.hpp), so that writing
// and reading one loses nothing. The names of the fields come from each struct's LANAI_FIELDS. An enum is written as
// its enumerator's identifier, not as the word that reports use for it. A field that has its default is left out, so
// that a later release can add fields and still read old dumps.
#pragma once

#include "base/json.hpp"
#include "base/text.hpp"
#include "config/setting.hpp"
#include "model/config_location.hpp"
#include "model/resources.hpp"

namespace lanai::dump {

template <typename Value>
std::string encode(const Value& value);

// The recursion is as deep as the types, and the overloads that shadow the base class's are how a format differs.
// NOLINTBEGIN(misc-no-recursion,bugprone-derived-method-shadowing-base-method)

class Encoder : public JsonEncoder<Encoder> {
 public:
  Encoder() { out = JsonWriter{JsonWriter::Charset::ascii}; }

  using JsonEncoder::write;
  // JSON has no string for bytes that are not UTF-8, so text that is not all printable is a list of its bytes.
  void write(std::string_view text) {
    if (is_plain_ascii(text) || printable(text) == text) {
      out.string(text);
    } else {
      write(std::vector<unsigned char>{text.begin(), text.end()});
    }
  }
  void write(const Resources& resources) {
    out.begin_list();
    for (const auto& [name, amount] : resources) write(std::pair{name, amount});
    out.end_list();
  }
  template <typename Value>
  void write(const Sourced<Value>& sourced) {
    write(std::pair{sourced.value, sourced.origin});
  }

  template <typename Record>
  void write_record(const Record& record) {
    static const auto defaults = encode_fields(Record{});
    write_changed_fields(field_names_of<Record>(), encode_fields(record), defaults);
  }
  template <typename Enum>
  static const std::vector<std::string_view>& words_of() {
    return enum_names<Enum>().identifiers;
  }

 private:
  struct FieldEncoder {
    [[gnu::noinline]] void operator()(std::string_view /*name*/, const auto& value) { texts.push_back(encode(value)); }
    std::vector<std::string> texts;
  };

  [[gnu::noinline]] static std::vector<std::string> encode_fields(const auto& record) {
    FieldEncoder fields;
    for_each_field(record, fields);
    return std::move(fields.texts);
  }
  [[gnu::noinline]] void write_changed_fields(const std::vector<std::string_view>& names,
                                              const std::vector<std::string>& texts,
                                              const std::vector<std::string>& defaults) {
    out.begin_object();
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (texts[index] != defaults[index]) (*this)(names[index], RawJson{texts[index]});
    }
    out.end_object();
  }
};

class Decoder : public JsonDecoder<Decoder> {
 public:
  using JsonDecoder::read;
  void read(const JsonValue& json, std::string& text) {
    text = json.kind() == JsonValue::Kind::list ? "" : json.as_string();
    for (const auto& byte : json) text += static_cast<char>(get<int>(byte));
  }
  // An amount of 0 is kept: a node that reports no disk differs from one that does not report its disk.
  void read(const JsonValue& json, Resources& resources) {
    resources = {};
    for (const auto& entry : json.as_list()) {
      const auto [name, amount] = get<std::pair<Name, Amount>>(entry);
      if (resources[name] != 0 || amount < 0)
        throw Error{"one amount of each resource, and none below 0, was expected"};
      resources.add(name, 1);
      resources.add(name, amount - 1);
    }
  }
  template <typename Value>
  void read(const JsonValue& json, Sourced<Value>& sourced) {
    std::tie(sourced.value, sourced.origin) = get<std::pair<Value, ConfigLocation>>(json);
  }
  template <DescribedEnum Enum>
  void read(const JsonValue& json, Enum& value) {
    value = static_cast<Enum>(index_of_identifier(json, enum_names<Enum>().identifiers));
  }

  template <typename Record>
  void read_record(const JsonValue& object, Record& record) {
    refuse_unknown_fields(object, field_names_of<Record>());
    for_each_field(record, FieldDecoder{this, &object});
  }

 private:
  struct FieldDecoder {
    [[gnu::noinline]] void operator()(std::string_view name, auto& value) const {
      try {
        if (const auto* json = object->find(name)) decoder->read(*json, value);
      } catch (const Error& error) {
        throw_in_field(name, error);
      }
    }
    Decoder* decoder;
    const JsonValue* object;
  };

  [[noreturn, gnu::noinline]] static void throw_in_field(std::string_view name, const Error& error) {
    throw Error{"{}: {}", name, error.what()};
  }
  [[gnu::noinline]] static void refuse_unknown_fields(const JsonValue& object,
                                                      const std::vector<std::string_view>& names) {
    if (const auto* other = object.find_other_than(names)) throw Error{"'{}' is not a known field", other->key()};
  }
  [[gnu::noinline]] static std::size_t index_of_identifier(const JsonValue& json,
                                                           const std::vector<std::string_view>& identifiers) {
    if (const auto index = record_detail::index_of(identifiers, json.as_string())) return *index;
    throw Error{"one of {} was expected", join({identifiers.begin(), identifiers.end()}, ", ")};
  }
};

template <typename Value>
[[gnu::noinline]] std::string encode(const Value& value) {
  Encoder encoder;
  encoder.write(value);
  return std::move(encoder.out).take();
}

// NOLINTEND(misc-no-recursion,bugprone-derived-method-shadowing-base-method)

}  // namespace lanai::dump
