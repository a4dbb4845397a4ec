#include "machine/aws_profile.h"

#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <map>
#include <string_view>

#include "rabbet/error.h"

namespace rabbet {
namespace {

using Profile = std::map<std::string, std::string>;

// The first that is set and not empty.
std::string variable(std::initializer_list<const char*> names, std::string otherwise = {}) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return otherwise;
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r";
  const size_t begin = text.find_first_not_of(kSpaces);
  return begin == std::string_view::npos
             ? std::string()
             : std::string(text.substr(begin, text.find_last_not_of(kSpaces) + 1 - begin));
}

// Adds the settings of one section, and says whether the file has it. The lines indented below `s3 =` count
// as the section's own, and those below any other service are left out.
bool read_section(const std::string& path, const std::string& wanted, Profile& profile) {
  std::ifstream file(path);
  bool found = false;
  bool is_inside = false;
  std::string service;
  for (std::string raw; std::getline(file, raw);) {
    const std::string line = trimmed(raw);
    const size_t sign = line.find('=');
    if (line.starts_with('[')) {
      is_inside = trimmed(line.substr(1, line.find(']') - 1)) == wanted;
      found = found || is_inside;
      service.clear();
    } else if (is_inside && sign != std::string::npos && !line.starts_with('#') && !line.starts_with(';')) {
      const std::string name = trimmed(line.substr(0, sign));
      const std::string value = trimmed(line.substr(sign + 1));
      if (raw.front() == line.front()) service = value.empty() ? name : "";
      if (service.empty() || service == "s3") profile[name] = value;
    }
  }
  return found;
}

Profile read_profile() {
  const std::string folder = variable({"HOME"}) + "/.aws/";
  const std::string config = variable({"AWS_CONFIG_FILE"}, folder + "config");
  const std::string name = variable({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"}, "default");
  Profile profile;
  bool found = name == "default";
  if (found) read_section(config, name, profile);
  found |= read_section(config, "profile " + name, profile);
  if (profile.contains("services")) read_section(config, "services " + profile["services"], profile);
  found |= read_section(variable({"AWS_SHARED_CREDENTIALS_FILE"}, folder + "credentials"), name, profile);
  if (!found) throw Error(ErrorKind::kInvalidInput, "there is no AWS profile \"" + name + "\"");
  return profile;
}

}  // namespace

S3Access s3_access_for_user() {
  Profile profile = read_profile();
  S3Access access = {
      .key_id = variable({"AWS_ACCESS_KEY_ID"}),
      .secret = variable({"AWS_SECRET_ACCESS_KEY"}),
      .session_token = variable({"AWS_SESSION_TOKEN"}),
      .region = variable({"AWS_REGION", "AWS_DEFAULT_REGION"}, profile["region"]),
      .endpoint = variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}, profile["endpoint_url"])};
  // The parts of a key come from one place.
  if (!access.key_id.empty() || !access.secret.empty()) return access;
  access.key_id = profile["aws_access_key_id"];
  access.secret = profile["aws_secret_access_key"];
  access.session_token = profile["aws_session_token"];
  for (const char* way : {"role_arn", "sso_session", "sso_start_url", "credential_process"}) {
    if (!profile.contains(way) || !access.key_id.empty()) continue;
    throw Error(ErrorKind::kNotSupported, std::string("the AWS profile gets its keys by ") + way)
        .hint(
            "Put them in the environment first: eval \"$(aws configure export-credentials --format env)\".");
  }
  return access;
}

}  // namespace rabbet
