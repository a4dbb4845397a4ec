#pragma once

#include <curl/curl.h>

#include <memory>

#include "io/remote/http.h"

namespace rabbet {

// One attempt at a call, as a handle for libcurl to drive. The call outlives it.
class Transfer {
 public:
  explicit Transfer(const HttpCall& call);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() = default;

  [[nodiscard]] CURL* handle() const { return handle_.get(); }

  // Takes libcurl's verdict.
  void end(CURLcode code);
  [[nodiscard]] const HttpResponse& response() const { return response_; }
  // Whether it failed in a way that another attempt might not.
  [[nodiscard]] bool may_retry() const { return may_retry_; }

 private:
  static size_t on_header(char* bytes, size_t size, size_t count, void* transfer);
  static size_t on_body(char* bytes, size_t size, size_t count, void* transfer);

  template <typename Value>
  void set(CURLoption option, Value value);
  void sign(const S3Access& access);
  void take_header(std::string_view line);
  bool take_body(std::string_view bytes);

  const HttpCall& call_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_;
  HttpResponse response_;
  uint64_t position_ = 0;
  bool has_enough_ = false;
  bool may_retry_ = false;
};

}  // namespace rabbet
