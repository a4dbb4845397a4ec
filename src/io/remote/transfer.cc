#include "io/remote/transfer.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/ascii.h"
#include "base/error.h"

namespace rabbet {
namespace {

constexpr long kConnectSeconds = 10;
constexpr long kSilentSeconds = 30;
constexpr long kMaxRedirects = 10;
constexpr long kBufferBytes = 256 << 10;
constexpr size_t kMaxErrorPageBytes = 4096;

bool is_passing(int status) {
  static constexpr int kStatuses[] = {408, 429, 500, 502, 503, 504};
  return std::ranges::count(kStatuses, status) != 0;
}

bool is_passing(CURLcode code) {
  static constexpr CURLcode kCodes[] = {
      CURLE_COULDNT_CONNECT, CURLE_SSL_CONNECT_ERROR, CURLE_OPERATION_TIMEDOUT, CURLE_SEND_ERROR,
      CURLE_RECV_ERROR,      CURLE_GOT_NOTHING,       CURLE_PARTIAL_FILE,       CURLE_HTTP2,
      CURLE_HTTP2_STREAM};
  return std::ranges::count(kCodes, code) != 0;
}

// S3 names the cause in one word. The rest of its page repeats the request, key and all.
std::string error_code(std::string_view page) {
  constexpr std::string_view kTag = "<Code>";
  const size_t tag = page.find(kTag);
  if (tag == std::string_view::npos) return {};
  page.remove_prefix(tag + kTag.size());
  const std::string code(page.begin(), std::ranges::find_if_not(page, is_letter));
  return page.substr(code.size()).starts_with('<') ? " (" + code + ")" : std::string();
}

// For libcurl's callbacks, which no exception may leave.
template <typename Work>
bool succeeds(const Work& work, std::string& failure) {
  try {
    try {
      work();
    } catch (const Error& error) {
      failure = error.message();
    }
  } catch (const std::bad_alloc&) {
    failure = "out of memory";  // Short enough to need none.
  }
  return failure.empty();
}

}  // namespace

std::string HttpResponse::problem() const {
  if (!failure.empty() || is_success()) return failure;
  return "the server answered with status " + std::to_string(status) + error_code(error_page);
}

template <typename Value>
void Transfer::set(CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(handle(), option, value); code != CURLE_OK) {
    throw Error(ErrorKind::kIo, curl_easy_strerror(code));
  }
}

Transfer::Transfer(const HttpCall& call)
    : call_(call), headers_(nullptr, curl_slist_free_all), handle_(curl_easy_init(), curl_easy_cleanup) {
  set(CURLOPT_URL, call.url.c_str());
  if (!call.range.empty()) set(CURLOPT_RANGE, call.range.c_str());
  set(CURLOPT_USERAGENT, "rabbet");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kSilentSeconds);
  set(CURLOPT_BUFFERSIZE, kBufferBytes);
  set(CURLOPT_HEADERFUNCTION, &on_header);
  set(CURLOPT_HEADERDATA, this);
  set(CURLOPT_WRITEFUNCTION, &on_body);
  set(CURLOPT_WRITEDATA, this);
  if (call.s3) {
    if (!call.s3->key_id.empty()) sign(*call.s3);
  } else {
    // libcurl sends a URL's password to its own host only.
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, kMaxRedirects);
    set(CURLOPT_REDIR_PROTOCOLS_STR, to_lower(call.url).starts_with("https") ? "https" : "http,https");
  }
}

void Transfer::sign(const S3Access& access) {
  const auto add_header = [&](const std::string& line) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
  };
  add_header("x-amz-content-sha256: UNSIGNED-PAYLOAD");
  if (!access.session_token.empty()) add_header("x-amz-security-token: " + access.session_token);
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_AWS_SIGV4, ("aws:amz:" + access.region + ":s3").c_str());
  set(CURLOPT_USERNAME, access.key_id.c_str());
  set(CURLOPT_PASSWORD, access.secret.c_str());
}

size_t Transfer::on_header(char* bytes, size_t /*size*/, size_t count, void* transfer) {
  Transfer& self = *static_cast<Transfer*>(transfer);
  return succeeds([&] { self.take_header({bytes, count}); }, self.response_.failure) ? count : 0;
}

size_t Transfer::on_body(char* bytes, size_t /*size*/, size_t count, void* transfer) {
  Transfer& self = *static_cast<Transfer*>(transfer);
  const auto take = [&] { self.has_enough_ = !self.take_body({bytes, count}); };
  return succeeds(take, self.response_.failure) && !self.has_enough_ ? count : 0;
}

void Transfer::take_header(std::string_view line) {
  if (line.starts_with("HTTP/")) {
    response_ = {};  // That was a redirect's.
    line.remove_prefix(line.find(' ') + 1);
    std::from_chars(line.begin(), line.end(), response_.status);
  } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    response_.headers[to_lower(line.substr(0, colon))] = trim_spaces(line.substr(colon + 1));
  }
}

bool Transfer::take_body(std::string_view bytes) {
  const std::shared_ptr<void> owner = call_.owner.lock();
  if (!owner) return false;
  if (!response_.is_success()) {
    response_.error_page += bytes;
    return response_.error_page.size() < kMaxErrorPageBytes;
  }
  const uint64_t position = std::exchange(position_, position_ + bytes.size());
  return call_.receive(response_, position, std::as_bytes(std::span(bytes)));
}

void Transfer::end(CURLcode code) {
  if (!response_.failure.empty()) return;
  if (code == CURLE_OK || has_enough_) {
    may_retry_ = is_passing(response_.status);
  } else {
    // The longer message that libcurl offers may quote the URL.
    response_.failure = curl_easy_strerror(code);
    may_retry_ = is_passing(code);
  }
}

}  // namespace rabbet
