// One thread drives all transfers through libcurl's multi interface, which keeps connections for reuse.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <list>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include "base/error.h"
#include "io/remote/transfer.h"

namespace rabbet {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr size_t kMaxTransfers = 64;
constexpr int kMaxAttempts = 5;
constexpr milliseconds kFirstPause{100};
constexpr int kMaxRetryAfterSeconds = 10;
constexpr milliseconds kIdleWait{60'000};
constexpr milliseconds kPauseForMemory{1};

void finish(const HttpCall& call, const HttpResponse& response) {
  if (const std::shared_ptr<void> owner = call.owner.lock()) call.finish(response);
}

struct Job {
  explicit Job(HttpCall given) : call(std::move(given)) {}
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  // Only a failed allocation drops a job that is still wanted, and its owner must not wait for ever.
  ~Job() {
    transfer.reset();
    while (!call.owner.expired()) {
      try {
        finish({.failure = "out of memory"});
      } catch (const std::bad_alloc&) {
        std::this_thread::sleep_for(kPauseForMemory);
      }
    }
  }

  void finish(const HttpResponse& response) {
    rabbet::finish(call, response);
    call.owner.reset();
  }

  HttpCall call;
  int attempts = 0;
  std::optional<Transfer> transfer;
};

using JobPtr = std::unique_ptr<Job>;

void start_libcurl() {
  try {
    const curl_version_info_data& library = *curl_version_info(CURLVERSION_NOW);
    if (library.version_num < CURL_VERSION_BITS(7, 85, 0)) {
      throw Error(ErrorKind::kIo, "libcurl " + std::string(library.version) + " is too old");
    }
  } catch (Error& error) {
    error.hint("Remote files are read through the system's libcurl. Install version 7.85 or later.");
    throw;
  }
  if (const CURLcode code = curl_global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK) {
    throw Error(ErrorKind::kIo, "libcurl cannot start: " + std::string(curl_easy_strerror(code)));
  }
}

// What the client's thread owns.
class Transfers {
 public:
  Transfers() : multi_(curl_multi_init(), curl_multi_cleanup) {
    if (!multi_) throw std::bad_alloc();
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, static_cast<long>(kMaxTransfers));
  }

  // Safe from any thread.
  void wake() const { curl_multi_wakeup(multi_.get()); }

  // Takes `call` only once there is a job to answer for it.
  void add(HttpCall& call) { waiting_.emplace(Clock::now(), std::make_unique<Job>(std::move(call))); }

  // Does what can be done, and then waits until there is more.
  void advance() {
    int count = 0;
    drop_unwanted();
    while (can_start() && waiting_.begin()->first <= Clock::now()) {
      start(std::move(waiting_.extract(waiting_.begin()).mapped()));
    }
    curl_multi_perform(multi_.get(), &count);
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
      const CURLcode code = message->data.result;
      conclude(remove(message->easy_handle), code);
    }
    const milliseconds wait =
        can_start() ? std::chrono::ceil<milliseconds>(waiting_.begin()->first - Clock::now()) : kIdleWait;
    curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(std::max<int64_t>(wait.count(), 0)), nullptr);
  }

  void fail_all(const HttpResponse& response) {
    while (!active_.empty()) remove(active_.begin()->first)->finish(response);
    for (const auto& [time, job] : std::exchange(waiting_, {})) job->finish(response);
  }

 private:
  [[nodiscard]] bool can_start() const { return !waiting_.empty() && active_.size() < kMaxTransfers; }

  void drop_unwanted() {
    for (auto entry = active_.begin(); entry != active_.end();) {
      const auto& [handle, job] = *entry++;
      if (job->call.owner.expired()) remove(handle);
    }
  }

  void start(JobPtr job) {
    if (job->call.owner.expired()) return;
    try {
      CURL* handle = job->transfer.emplace(job->call).handle();
      if (curl_multi_add_handle(multi_.get(), handle) != CURLM_OK)
        throw Error(ErrorKind::kIo, "libcurl has failed");
      active_.emplace(handle, std::move(job));
    } catch (const Error& error) {
      job->finish({.failure = error.message()});
    }
  }

  JobPtr remove(CURL* handle) {
    curl_multi_remove_handle(multi_.get(), handle);
    return std::move(active_.extract(handle).mapped());
  }

  void conclude(JobPtr job, CURLcode code) {
    job->transfer->end(code);
    if (!job->transfer->may_retry()) return job->finish(job->transfer->response());
    HttpResponse response = job->transfer->response();
    job->transfer.reset();
    if (++job->attempts < kMaxAttempts) {
      const Clock::time_point time = Clock::now() + pause_after(response, job->attempts);
      waiting_.emplace(time, std::move(job));
      return;
    }
    response.failure = response.problem() + ", in each of " + std::to_string(kMaxAttempts) + " attempts";
    job->finish(response);
  }

  // Chance keeps calls that failed together from coming back together.
  milliseconds pause_after(const HttpResponse& response, int attempts) {
    const std::string asked = response.header("retry-after");
    int seconds = 0;
    std::from_chars(asked.data(), asked.data() + asked.size(), seconds);
    const int64_t longest = kFirstPause.count() << (attempts - 1);
    return std::max<milliseconds>(
        milliseconds(std::uniform_int_distribution<int64_t>(longest / 2, longest)(random_)),
        std::chrono::seconds(std::min(seconds, kMaxRetryAfterSeconds)));
  }

  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::multimap<Clock::time_point, JobPtr> waiting_;
  std::map<CURL*, JobPtr> active_;
  std::minstd_rand random_{std::random_device()()};
};

class CurlClient final : public HttpClient {
 public:
  void send(HttpCall call) override {
    std::unique_lock lock(mutex_);
    if (is_stopped_) {
      lock.unlock();
      return finish(call, stopped());
    }
    if (!thread_.joinable()) {
      [[maybe_unused]] static const bool kIsReady = (start_libcurl(), true);
      transfers_.emplace();
      thread_ = std::thread([this] { run(); });
    }
    inbox_.push_back(std::move(call));
    transfers_->wake();
  }

  void stop() override {
    {
      const std::scoped_lock lock(mutex_);
      is_stopped_ = true;
      if (!thread_.joinable()) return;
      transfers_->wake();
    }
    thread_.join();
  }

 private:
  static HttpResponse stopped() { return {.failure = "the database has been closed"}; }

  // Whether to go on.
  bool take_inbox() {
    std::unique_lock lock(mutex_);
    taken_.splice(taken_.end(), inbox_);
    const bool goes_on = !is_stopped_;
    lock.unlock();
    for (; !taken_.empty(); taken_.pop_front()) transfers_->add(taken_.front());
    return goes_on;
  }

  void run() {
    while (true) {
      try {
        while (take_inbox()) transfers_->advance();
        return transfers_->fail_all(stopped());
      } catch (const std::bad_alloc&) {
        std::this_thread::sleep_for(kPauseForMemory);
      }
    }
  }

  std::mutex mutex_;
  std::list<HttpCall> inbox_;
  std::list<HttpCall> taken_;  // The thread's own.
  bool is_stopped_ = false;
  std::optional<Transfers> transfers_;
  std::thread thread_;
};

}  // namespace

std::shared_ptr<HttpClient> make_http_client() { return std::make_shared<CurlClient>(); }

}  // namespace rabbet
