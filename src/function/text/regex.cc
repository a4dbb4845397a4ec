#include "function/text/regex.h"

#include <re2/re2.h>

#include "base/error.h"
#include "base/interrupt.h"

namespace rabbet {

Regex::Regex(std::string_view pattern, const RegexOptions& options) {
  RE2::Options settings;
  settings.set_log_errors(false);
  settings.set_case_sensitive(!options.ignore_case);
  settings.set_literal(options.is_literal);
  settings.set_dot_nl(options.dot_matches_newline);
  automaton_ = std::make_unique<RE2>(pattern, settings);
  if (!automaton_->ok()) {
    throw Error(ErrorKind::kInvalidInput,
                "the regular expression " + quote(pattern) + " is not valid: " + automaton_->error());
  }
  if (!options.ignore_case && !options.is_literal) {
    simple_ = SimpleRegex::compile(pattern, options.dot_matches_newline);
  }
}

Regex::~Regex() = default;

size_t Regex::group_count() const { return automaton_->NumberOfCapturingGroups(); }

bool Regex::match(std::string_view text, size_t from, bool whole, std::span<std::string_view> groups) const {
  const SimpleRegex::Outcome outcome =
      simple_ ? simple_->match(text, from, whole, groups) : SimpleRegex::Outcome::kGaveUp;
  if (outcome != SimpleRegex::Outcome::kGaveUp) return outcome == SimpleRegex::Outcome::kMatch;
  return match_by_automaton(text, from, whole, groups);
}

bool Regex::match_by_automaton(std::string_view text, size_t from, bool whole,
                               std::span<std::string_view> groups) const {
  constexpr size_t kLongText = 256;
  if (text.size() > kLongText) check_interrupt();
  return automaton_->Match(text, from, text.size(), whole ? RE2::ANCHOR_BOTH : RE2::UNANCHORED, groups.data(),
                           static_cast<int>(groups.size()));
}

}  // namespace rabbet
