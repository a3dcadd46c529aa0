// The HTTP server's limits, on a socket of the test's own, and the pacing of callers.
#include <future>
#include <thread>

#include "base/os/socket.hpp"
#include "daemon/api/http_server.hpp"
#include "daemon/api/rate_limiter.hpp"
#include "support/files.hpp"
#include "support/site.hpp"

namespace lanai::test {
namespace {

class HttpServerTest : public testing::Test {
 protected:
  void serve(const HttpLimits& limits) {
    server.emplace(
        listen_unix(folder / "socket"),
        [](const std::shared_ptr<PendingRequest>& pending_request) {
          if (pending_request->request.path == "/dropped") return;
          const auto size = pending_request->request.path == "/large" ? std::size_t{32} << 20U : 1;
          pending_request->answer({.head = pending_request->target + pending_request->request.body,
                                   .tail = std::make_shared<const std::string>(size, '.')});
        },
        limits);
  }

  [[nodiscard]] Socket call(std::string_view bytes) const {
    auto socket = Socket::connect_unix(folder / "socket", deadline);
    if (!bytes.empty()) socket.send(bytes, deadline);
    return socket;
  }
  static std::string get(std::string_view target) { return fmt::format("GET {} HTTP/1.0\r\n\r\n", target); }

  // All that comes until the server closes the connection.
  [[nodiscard]] std::string rest_of(const Socket& socket) const {
    std::string text;
    std::vector<char> buffer(1U << 16U);
    try {
      while (true) text.append(buffer.data(), socket.receive(buffer, deadline));
    } catch (const Timeout&) {
      return "(still open)";
    } catch (const TransportError&) {
      return text;
    }
  }

  Folder folder;
  Deadline deadline{SteadyClock::now() + 60s};
  std::optional<HttpServer> server;
};

TEST_F(HttpServerTest, ClientsThatStallHoldUpNobody) {
  serve({});
  const auto silent = call("");
  const auto stammering = call("POST /x HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf");
  const auto deaf = call(get("/large"));
  EXPECT_THAT(rest_of(call(get("/a%20b?c=d"))), testing::EndsWith("/a%20b?c=d.\n"));
}

TEST_F(HttpServerTest, AnAnswerFromAnotherThreadIsSentWithoutAnyOtherEvent) {
  std::promise<std::shared_ptr<PendingRequest>> asked;
  server.emplace(
      listen_unix(folder / "socket"),
      [&](std::shared_ptr<PendingRequest> pending_request) { asked.set_value(std::move(pending_request)); },
      HttpLimits{.sweep_interval = 1h});
  const auto client = call(get("/x"));
  const auto pending_request = asked.get_future().get();
  std::this_thread::sleep_for(50ms);  // for the server's thread to fall asleep
  pending_request->answer({.head = "late"});
  EXPECT_THAT(rest_of(client), testing::EndsWith("late\n"));
}

TEST_F(HttpServerTest, ARequestThatNeverEndsIsCutOff) {
  serve({.request_timeout = 0s});
  EXPECT_EQ(rest_of(call("GET /x HTTP/1.1\r\nX: ")), "");
}

TEST_F(HttpServerTest, OnePeerCannotTakeEveryConnection) {
  serve({.peer_connections = 2});
  const auto first = call("");
  const auto second = call("");
  EXPECT_EQ(rest_of(call("")), "");
  second.send(get("/x"), deadline);
  EXPECT_THAT(rest_of(second), HasSubstr("200 OK"));
}

TEST_F(HttpServerTest, BodiesAreBoundedAndADroppedRequestIsAnswered) {
  serve({.body_bytes = 4});
  EXPECT_THAT(rest_of(call("POST /x HTTP/1.0\r\nContent-Length: 4\r\n\r\n1234")), HasSubstr("/x1234"));
  EXPECT_THAT(rest_of(call("POST /x HTTP/1.0\r\nContent-Length: 5\r\n\r\n12345")), HasSubstr(" 413 "));
  EXPECT_THAT(rest_of(call(get("/dropped"))), HasSubstr(" 503 "));
}

TEST(RateLimiter, SlowsTheOneWhoHammersAndThenRefuses) {
  RateLimiter rate_limiter;
  const SteadyTime now{1h};
  for (int count = 0; count < 40; ++count) EXPECT_EQ(rate_limiter.serve_time("eve", 10, now), now);
  for (int count = 1; count <= 50; ++count) EXPECT_EQ(rate_limiter.serve_time("eve", 10, now), now + (count * 100ms));
  EXPECT_EQ(rate_limiter.serve_time("eve", 10, now), std::nullopt);
  EXPECT_EQ(rate_limiter.serve_time("bob", 10, now), now);
  EXPECT_EQ(rate_limiter.serve_time("eve", 10, now + 10s), now + 10s);
}

}  // namespace
}  // namespace lanai::test
