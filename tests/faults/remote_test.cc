// Allocations fail on the HTTP client's thread too.
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "faults/injection.h"
#include "rabbet/database.h"

namespace rabbet::faults {
namespace {

// Answers every request on loopback with the same small file, and allocates nothing.
class Server {
 public:
  Server() {
    sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    EXPECT_EQ(bind(listener_, reinterpret_cast<sockaddr*>(&address), size), 0);
    EXPECT_EQ(listen(listener_, 8), 0);
    getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size);
    port_ = ntohs(address.sin_port);
    thread_ = std::thread([this] { serve(); });
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  [[nodiscard]] std::string url() const { return "http://127.0.0.1:" + std::to_string(port_) + "/t.csv"; }

 private:
  void serve() const {
    constexpr std::string_view kAnswer =
        "HTTP/1.1 200 OK\r\nContent-Length: 6\r\nETag: \"long enough to allocate\"\r\nConnection: "
        "close\r\n\r\n"
        "n\n1\n2\n";
    for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0; close(client)) {
      std::array<char, 4096> request;
      recv(client, request.data(), request.size(), 0);
      send(client, kAnswer.data(), kAnswer.size(), MSG_NOSIGNAL);
    }
  }

  int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  uint16_t port_ = 0;
  std::thread thread_;
};

TEST(RemoteFiles, SurviveEachFailedAllocation) {
  setenv("no_proxy", "*", 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
  const Server server;
  Connection connection = Database().connect();
  const Statement statement = connection.prepare("SELECT sum(n)::BIGINT FROM '" + server.url() + "'");
  const auto sum = [&] { return statement.execute().next().value().cell(0, 0).as<int64_t>(); };
  ASSERT_EQ(sum(), 3);
  size_t failures = 0;
  size_t wrong_answers = 0;
  const auto attempt = [&] {
    try {
      wrong_answers += sum() != 3 ? 1 : 0;
    } catch (const Error&) {
      ++failures;
    }
  };
  for (Fault fault; inject(fault, attempt); ++fault.skipped) {
  }
  EXPECT_GT(failures, 100);
  EXPECT_EQ(wrong_answers, 0);
  EXPECT_EQ(sum(), 3);
}

}  // namespace
}  // namespace rabbet::faults
