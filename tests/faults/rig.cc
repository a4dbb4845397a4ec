#include "faults/rig.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "engine/session.h"

namespace rabbet::faults {
namespace {

namespace fs = std::filesystem;

struct Folder {
  fs::path path = fs::absolute(testing::TempDir() + "rabbet_faults_" + std::to_string(getpid()));

  Folder() {
    fs::create_directories(path / "out");
    fs::current_path(path);
    Database().connect().execute(kFiles);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }
};

// A new descriptor takes the lowest free number, so one that is left open takes one of the first.
int count_free_descriptors() {
  int count = 0;
  for (int number = 0; number < 12; ++number) count += fcntl(number, F_GETFD) < 0 ? 1 : 0;
  return count;
}

void append_rows(const RowBatch& batch, size_t columns, std::string& out) {
  for (size_t row = 0; row < batch.size(); ++row) {
    for (size_t column = 0; column < columns; ++column) {
      out.append(batch.text(column)[row].value_or("NULL")) += column + 1 < columns ? ',' : ';';
    }
  }
}

}  // namespace

void Rig::enter_folder() { static const Folder kFolder; }

Rig::Rig(const Trial& trial, size_t threads) : trial_(trial), free_descriptors_(count_free_descriptors()) {
  enter_folder();
  const Settings settings = {
      .threads = threads, .temp_directory = "out", .batch_rows = threads > 1 ? size_t{2} : 4096};
  const auto instance = std::make_shared<Instance>(DatabaseOptions{.settings = settings});
  pool_ = instance->pool().shared_from_this();
  connection_.emplace(std::make_shared<Session>(instance));
  if (!trial.setup.empty()) static_cast<void>(execute(trial.setup));
}

Rig::~Rig() {
  connection_.reset();
  EXPECT_EQ(pool_->used_bytes(), 0);
  EXPECT_EQ(pool_.use_count(), 1) << "a buffer, an operator or the database is still held";
  EXPECT_EQ(count_free_descriptors(), free_descriptors_);
  if (trial_.effect.empty()) return;
  for (const auto& entry : fs::directory_iterator("out")) fs::remove_all(entry);
}

Result Rig::execute(const std::string& sql) { return connection_->execute(sql); }

Rig::Outcome Rig::run(Fault fault) {
  if (fault.call == Call::kCheck) fault.on_strike = [this] { connection_->interrupt(); };
  // The test's own allocations could fail too, so it makes none meanwhile.
  std::string sql = trial_.sql;
  std::vector<RowBatch> batches;
  batches.reserve(16);
  size_t columns = 0;
  std::exception_ptr thrown;
  Outcome outcome;
  outcome.has_struck = inject(fault, [&] {
    try {
      Result result = connection_->execute(std::move(sql));
      columns = result.columns().size();
      while (auto batch = result.next()) batches.push_back(*std::move(batch));
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  for (const RowBatch& batch : batches) append_rows(batch, columns, outcome.rows);
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Error& error) {
    outcome.error = error;
  }
  return outcome;
}

std::string Rig::effect() {
  if (trial_.effect.empty()) return "";
  std::string rows;
  Result result = execute(trial_.effect);
  while (const auto batch = result.next()) append_rows(*batch, result.columns().size(), rows);
  return rows;
}

std::string Rig::files() {
  std::set<std::string> found;
  for (const auto& entry : fs::recursive_directory_iterator("out")) {
    found.insert(entry.path().string() + ' ' + std::to_string(entry.is_directory() ? 0 : entry.file_size()));
  }
  return testing::PrintToString(found);
}

size_t Rig::used_bytes() const { return pool_->used_bytes(); }

}  // namespace rabbet::faults
