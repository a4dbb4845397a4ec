#include "io/remote/s3_store.h"

#include <algorithm>
#include <pugixml.hpp>

#include "base/ascii.h"
#include "base/interrupt.h"
#include "io/file_system.h"
#include "io/paths.h"

namespace rabbet {
namespace {

constexpr size_t kMaxPageBytes = size_t{16} << 20;

// Whether it is safe as part of a host's name.
bool is_plain_name(std::string_view name, std::string_view marks) {
  return !name.empty() && std::ranges::all_of(name, [&](char c) {
    return is_letter(c) || is_digit(c) || marks.find(c) != std::string_view::npos;
  });
}

S3Access checked(S3Access access) {
  const auto refuse = [](const char* what) {
    throw Error(ErrorKind::kInvalidInput, std::string("the S3 ") + what);
  };
  if (access.region.empty()) access.region = "us-east-1";
  if (!is_plain_name(access.region, "-_")) refuse("region may hold only letters, digits and hyphens");
  if (!access.endpoint.empty() && !is_web_address(access.endpoint))
    refuse("endpoint must start with http:// or https://");
  if (access.key_id.empty() != access.secret.empty()) refuse("key needs both an id and a secret");
  if (std::ranges::any_of(access.key_id + access.session_token, is_control))
    refuse("key holds a control character");
  return access;
}

// One page of a listing.
struct Page {
  Arrival arrival;
  std::string text;
};

HttpCall page_call(const std::shared_ptr<Page>& page) {
  const auto receive = [&text = page->text](const HttpResponse&, uint64_t position,
                                            std::span<const std::byte> bytes) {
    if (position > kMaxPageBytes) throw Error(ErrorKind::kIo, "a page of the server's listing has no end");
    text.resize(position);
    text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return true;
  };
  return {
      .owner = page, .receive = receive, .finish = [&arrival = page->arrival](const HttpResponse& response) {
        arrival.complete(response.problem());
      }};
}

// Gives the token of the next page, if there is one.
std::string parse_page(const std::string& text, const std::string& folder,
                       std::vector<S3Store::Entry>& entries) {
  pugi::xml_document document;
  const bool is_xml =
      document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  const pugi::xml_node result = document.child("ListBucketResult");
  std::string next = result.child_value("NextContinuationToken");
  const bool is_truncated = result.child("IsTruncated").text().as_bool();
  if (!is_xml || result.empty() || (is_truncated && next.empty())) {
    fail_on_file("list", folder, "the server's answer is not a listing");
  }
  for (const pugi::xml_node object : result.children("Contents")) {
    entries.push_back(
        {object.child_value("Key"), {object.child("Size").text().as_ullong(), object.child_value("ETag")}});
  }
  for (const pugi::xml_node inner : result.children("CommonPrefixes"))
    entries.push_back({inner.child_value("Prefix")});
  return is_truncated ? next : std::string();
}

}  // namespace

S3Path S3Path::parse(const std::string& path) {
  const size_t begin = path.find("://") + 3;
  const size_t end = std::min(path.find('/', begin), path.size());
  S3Path parsed = {path.substr(begin, end - begin), path.substr(std::min(end + 1, path.size()))};
  if (!is_plain_name(parsed.bucket, "-._")) {
    throw Error(ErrorKind::kIo,
                "an S3 path must start with the name of one bucket, as in s3://bucket/trips.parquet");
  }
  // In a URL these would lead to another object, or another bucket.
  for (const char* dots : {"/./", "/../"}) {
    if (("/" + parsed.key + "/").find(dots) != std::string::npos)
      fail_on_file("open", path, "it has . or .. as a name");
  }
  return parsed;
}

std::string s3_url(const S3Access& access, const S3Path& path) {
  const std::string key = percent_encode(path.key, "/");
  if (!access.endpoint.empty()) return join_path(access.endpoint, path.bucket + "/" + key);
  const std::string host =
      "s3." + access.region + (access.region.starts_with("cn-") ? ".amazonaws.com.cn" : ".amazonaws.com");
  // Amazon's certificates cover one further label, without dots.
  const bool is_label = is_plain_name(path.bucket, "-") && path.bucket == to_lower(path.bucket);
  return "https://" + (is_label ? path.bucket + "." + host : host + "/" + path.bucket) + "/" + key;
}

S3Store::S3Store(std::shared_ptr<HttpClient> client, S3Access access)
    : client_(std::move(client)), access_(checked(std::move(access))) {}

// A redirect says only which region to ask. The host that it names is never contacted.
void S3Store::send(const S3Path& path, const std::string& query, HttpCall call, bool may_change_region) {
  HttpCall sent = call;
  sent.s3 = access_;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = regions_.find(path.bucket); found != regions_.end())
      sent.s3->region = found->second;
  }
  sent.url = s3_url(*sent.s3, path) + (query.empty() ? "" : "?" + query);
  sent.finish = [=, store = shared_from_this(), asked = sent.s3->region](const HttpResponse& response) {
    const std::string region = response.header("x-amz-bucket-region");
    if (may_change_region && !response.is_success() && region != asked && is_plain_name(region, "-")) {
      {
        const std::scoped_lock lock(store->mutex_);
        store->regions_[path.bucket] = region;
      }
      return store->send(path, query, call, false);
    }
    if (response.status != http::kForbidden || !store->access_.key_id.empty()) return call.finish(response);
    call.finish({.status = response.status, .failure = response.problem() + ", and no S3 key is set"});
  };
  client_->send(std::move(sent));
}

std::vector<S3Store::Entry> S3Store::list(const std::string& folder, bool is_deep) {
  const S3Path path = S3Path::parse(folder);
  const std::string query =
      std::string(is_deep ? "" : "delimiter=%2F&") + "list-type=2&prefix=" + percent_encode(path.key);
  std::vector<Entry> entries;
  for (std::string token;;) {
    check_interrupt();
    const auto page = std::make_shared<Page>();
    send({path.bucket}, token.empty() ? query : "continuation-token=" + percent_encode(token) + "&" + query,
         page_call(page));
    if (const std::string& problem = page->arrival.wait(); !problem.empty())
      fail_on_file("list", folder, problem);
    std::string next = parse_page(page->text, folder, entries);
    if (next.empty()) return entries;
    if (next == token) fail_on_file("list", folder, "the server repeats a page of its listing");
    token = std::move(next);
  }
}

}  // namespace rabbet
