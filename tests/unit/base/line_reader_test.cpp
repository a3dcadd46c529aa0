#include "base/os/line_reader.hpp"

#include <zlib.h>

#include "support/files.hpp"

namespace lanai::test {
namespace {

std::vector<std::string> lines_of(const Path& path) {
  LineReader reader{path};
  std::vector<std::string> lines;
  while (const auto line = reader.next()) lines.emplace_back(*line);
  return lines;
}

Path write_gzip(const Path& path, std::string_view text) {
  auto* const file = gzopen(path.c_str(), "wb0");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return path;
}

TEST(LineReader, TakesAnyLineEndAMarkAndNoLastEnd) {
  Folder folder;
  for (const auto* text : {"a\n\nb\n", "a\r\n\r\nb\r\n", "a\r\rb\r",
                           "\xef\xbb\xbf"
                           "a\n\nb"}) {
    EXPECT_THAT(lines_of(folder.write("plain", text)), testing::ElementsAre("a", "", "b"));
    EXPECT_THAT(lines_of(write_gzip(folder / "packed", text)), testing::ElementsAre("a", "", "b"));
  }
}

TEST(LineReader, ACrlfThatStraddlesTwoReadsIsOneEnd) {
  Folder folder;
  const std::string first(65535, 'x');
  EXPECT_THAT(lines_of(folder.write("log", first + "\r\nb")), testing::ElementsAre(first, "b"));
}

TEST(LineReader, NamesTheLineAtWhichAGzipFileWasCut) {
  Folder folder;
  constexpr int headers = 15;  // of the file and of its one block, which is not compressed
  std::filesystem::resize_file(write_gzip(folder / "log", "one\ntwo\nthree\n"), headers + 10);
  EXPECT_THAT(error_from([&] { return lines_of(folder / "log"); }),
              testing::HasSubstr("log:3: the gzip data ends here"));
}

TEST(LineReader, RefusesWhatIsNotTextAndEndlessLines) {
  Folder folder;
  const auto error_for = [&](std::string_view text) {
    return error_from([&] { return lines_of(folder.write("log", text)); });
  };
  EXPECT_THAT(error_for("BZh91AY&SY"), testing::HasSubstr("bunzip2"));
  EXPECT_THAT(error_for("\xff\xfe;"), testing::HasSubstr("UTF-16"));
  EXPECT_THAT(error_for("a\n" + std::string(LineReader::max_line_bytes + 1, 'x')),
              testing::HasSubstr("log:2: the line is longer"));
}

}  // namespace
}  // namespace lanai::test
