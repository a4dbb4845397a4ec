// Queries that need much memory leave room for each other, for as long as they run.
#include <gtest/gtest.h>

#include "rabbet/database.h"
#include "rabbet/error.h"

namespace rabbet {
namespace {

TEST(Contention, OnlyQueriesWithRowsLeftMakeAnotherSpill) {
  // It needs over a third of the limit, and nothing can be spilled.
  constexpr const char* kSort = "SELECT range FROM range(300000) ORDER BY -range";
  Database database(
      {.settings = {.memory_limit_bytes = size_t{36} << 20, .temp_directory = "/dev/null/none"}});
  Result first = database.connect().execute(kSort);
  ASSERT_TRUE(first.next());
  EXPECT_THROW(static_cast<void>(database.connect().execute(kSort).next()), Error);
  while (first.next()) {
  }
  EXPECT_TRUE(database.connect().execute(kSort).next());
}

}  // namespace
}  // namespace rabbet
