// Each file in findings/TARGET is an input that Rabbet once mishandled.
#include <gtest/gtest.h>

#include "fuzz/harness.h"
#include "fuzz/targets.h"

namespace rabbet::fuzz {
namespace {

TEST(Fuzz, NoFindingHasComeBack) {
  const std::filesystem::path findings = source_folder() / "findings";
  size_t replayed = 0;
  for (const Target& target : kTargets) {
    EXPECT_NO_THROW(target.check("")) << target.name;
    if (!exists(findings / target.name)) continue;
    for (const auto& file : std::filesystem::directory_iterator(findings / target.name)) {
      EXPECT_NO_THROW(target.check(read_file(file))) << file.path();
      ++replayed;
    }
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace
}  // namespace rabbet::fuzz
