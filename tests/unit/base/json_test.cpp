#include "base/json.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "support/files.hpp"

namespace lanai::test {
namespace {

enum class Shade : std::uint8_t { light, dark };
LANAI_ENUM(Shade, light, LANAI_AS(dark, "Dark, very"))

struct JsonCore {
  std::string queue;
  Shade shade = Shade::light;

  LANAI_FIELDS(LANAI_AS(queue, "class"), shade)
};

struct JsonSample : JsonCore {
  std::optional<std::int64_t> count;
  Named<double> loads;
  std::vector<Seconds> times;

  LANAI_FIELDS(LANAI_BASE(JsonCore), count, loads, times)
};

struct JsonOptions {
  static constexpr bool may_omit_fields = true;
  std::int64_t end = 7;

  LANAI_FIELDS(end)
};

template <typename Value>
std::string json_error(std::string_view text) {
  return error_from([&] { return from_json<Value>(text); });
}

static_assert(record_detail::ListsEveryMember<JsonCore, std::string, Shade>);
static_assert(!record_detail::ListsEveryMember<JsonCore, std::string>);
static_assert(!record_detail::ListsEveryMember<JsonCore, Shade, std::string>);
static_assert(record_detail::is_enumerator<Shade::dark>() && !record_detail::is_enumerator<Shade{2}>());

TEST(JsonRecord, IsWrittenAndReadByItsDescription) {
  const std::string text = R"({"class":"a","shade":"Dark, very","count":null,"loads":{"z":1.0,"b":-0.25},"times":[3]})";
  EXPECT_EQ(to_json(JsonSample{{"a", Shade::dark}, {}, {{"z", 1}, {"b", -0.25}}, {Seconds{3}}}), text);
  EXPECT_EQ(to_json(from_json<JsonSample>(text)), text);
  EXPECT_EQ(enum_from_word<Shade>("dark"), std::nullopt);
  EXPECT_THAT(enum_names<Shade>().identifiers, testing::ElementsAre("light", "dark"));
}

TEST(JsonRecord, RefusesEitherMissingOrUnknownFields) {
  EXPECT_EQ(json_error<JsonCore>(R"({"class":"a"})"), "field 'shade': it is missing");
  EXPECT_EQ(from_json<JsonCore>(R"({"new":[{}],"class":"a","shade":"light"})").queue, "a");
  EXPECT_EQ(from_json<JsonOptions>("{}").end, 7);
  EXPECT_EQ(json_error<JsonOptions>(R"({"edn":1})"), "it has a field that is not known");
}

TEST(JsonText, WholeNumbersAreNeverRoundedOrWrapped) {
  EXPECT_EQ(from_json<std::int64_t>("-9223372036854775807"), -9'223'372'036'854'775'807);
  EXPECT_EQ(from_json<std::int64_t>("2e3"), 2000);
  for (const auto* text : {"2.9", "18446744073709551615", "1e30", "true", "\"2\"", "null"})
    EXPECT_THAT(json_error<std::int64_t>(text), testing::HasSubstr("a whole number")) << text;
}

TEST(JsonText, OutputIsValidWhateverTheValue) {
  EXPECT_EQ(to_json("\"\\\n\x01 \xc3\xa9 \xe9"), "\"\\\"\\\\\\n\\u0001 \xc3\xa9 \xef\xbf\xbd\"");
  EXPECT_EQ(to_json(std::vector{1e-5, 1e20, std::nan("")}), "[1e-05,1e+20,null]");
  JsonWriter ascii{JsonWriter::Charset::ascii};
  ascii.string("\xc3\xa9\xf0\x9f\x98\x80");
  EXPECT_EQ(std::move(ascii).take(), R"("\u00e9\ud83d\ude00")");
}

TEST(JsonText, RefusesWhatIsNotJson) {
  for (const auto* text : {"", "{} x", "[1,]", "05", "\"\xe9\"", "\"\xf0", R"("\udc00")"})
    EXPECT_EQ(json_error<RawJson>(text), "the text is not JSON") << text;
  EXPECT_THAT(JsonDocument{"[1,\n  x]"}.syntax_error(), testing::HasSubstr("line 2, column 3"));
  EXPECT_EQ(from_json<RawJson>(R"( {"a" : [ "\u0000", -1.50 ]} )").json, R"({"a":["\u0000",-1.50]})");
}

}  // namespace
}  // namespace lanai::test
