// The window operator. It sorts all its rows by partition and order, and lets each function build what tasks
// share. Then any task can compute any run of rows, so one huge partition divides as well as many small ones.
#include <algorithm>

#include "exec/operators.h"
#include "exec/sort/in_parts.h"
#include "exec/window/function.h"
#include "exec/window/rank_limit.h"
#include "exec/window/slicer.h"
#include "expr/build.h"

namespace rabbet {
namespace {

// A column of the input.
class PassThrough final : public WindowFunction {
 public:
  PassThrough(const WindowInput& input, const Column& column)
      : input_(input), column_(input.store().keep(make_column(column))) {}

  [[nodiscard]] std::optional<Reach> reach() const override { return Reach(); }
  [[nodiscard]] Reader open() const override {
    return [this](const Places& places) { return input_.column_at(column_, places); };
  }

 private:
  const WindowInput& input_;
  size_t column_;
};

class WindowOperator final : public StoringOperator {
 public:
  explicit WindowOperator(const OperatorContext& context, std::optional<Slice> slice = std::nullopt)
      : context_(context),
        window_(context.stage.as<Window>()),
        store_(context_),
        input_(context_, store_, std::move(slice)),
        phases_(prepare()) {
    for (const Column& column : context.stage.output) outputs_.push_back(make_output(column));
  }

  StepPtr open_sink() override {
    const uint64_t limit = window_.order_by.empty() ? 0 : window_.rank_limit.value_or(0);
    return limit > 0 ? open_rank_limited_sink(input_, limit) : store_.open_sink();
  }
  std::optional<Work> next_work() override { return phases_.next(); }

  size_t start() override {
    const Slice* slice = input_.slice();
    return dealer_.start(slice != nullptr ? slice->rows.end - slice->rows.begin : store_.rows(),
                         context_.options);
  }

  StepPtr open_source() override {
    return dealer_.open(
        [this, readers = std::vector<WindowFunction::Reader>()](size_t begin, size_t end) mutable {
          // Only a task that finds rows pays for its readers.
          for (size_t i = readers.size(); i < outputs_.size(); ++i) readers.push_back(outputs_[i]->open());
          const size_t first = input_.slice() != nullptr ? input_.slice()->first_position : 0;
          const Places places = input_.places(first + begin, first + end);
          std::vector<Vector> columns;
          columns.reserve(readers.size());
          for (const WindowFunction::Reader& read : readers) columns.push_back(read(places));
          return columns;
        });
  }

  [[nodiscard]] RowStore& store() override { return store_; }

  Phases divide(SpilledRows rows, size_t max_weight, std::vector<Part>& parts) override {
    const size_t partition_keys = window_.partition_by.size();
    std::vector<KeyRange> ranges;
    co_yield divide_into_ranges(std::move(rows), normalised_keys(keys_from(0, partition_keys)), max_weight,
                                context_.spiller, ranges);
    for (KeyRange& range : ranges) {
      std::optional<std::vector<Reach>> reaches = range.is_heavy ? reaches_to_slice_by() : std::nullopt;
      if (!reaches) {
        parts.push_back(
            {std::move(range.rows), [this] { return std::make_unique<WindowOperator>(context_); }});
        continue;
      }
      std::vector<SlicePlan> plans;
      co_yield slice_partition(std::move(range.rows), keys_from(partition_keys, window_.order_by.size()),
                               *std::move(reaches), max_weight, context_.spiller, plans);
      for (SlicePlan& plan : plans) {
        parts.push_back({std::move(plan.rows), [this, describe = std::move(plan.describe)] {
                           return std::make_unique<WindowOperator>(context_, describe());
                         }});
      }
    }
  }

 private:
  [[nodiscard]] StoredKeys keys_from(size_t first, size_t count) const {
    const auto positions = std::span(input_.keys().positions).subspan(first, count);
    const auto orders = std::span(input_.keys().orders).subspan(first, count);
    return {{positions.begin(), positions.end()}, {orders.begin(), orders.end()}};
  }

  // Nothing if some function needs a whole partition at once.
  [[nodiscard]] std::optional<std::vector<Reach>> reaches_to_slice_by() const {
    std::vector<Reach> reaches;
    for (const WindowFunctionPtr& output : outputs_) {
      std::optional<Reach> reach = output->reach();
      if (!reach || !is_worth_slicing(*reach)) return std::nullopt;
      reaches.push_back(*std::move(reach));
    }
    return reaches;
  }

  WindowFunctionPtr make_output(const Column& column) {
    const auto call =
        std::ranges::find(window_.calls, column.id, [](const WindowCall& each) { return each.output.id; });
    if (call == window_.calls.end()) return std::make_unique<PassThrough>(input_, column);
    if (call->kind == WindowKind::kAggregate) return make_framed_aggregate(input_, *call);
    return call->kind >= WindowKind::kLag ? make_navigation(input_, *call) : make_ranking(input_, *call);
  }

  Phases prepare() {
    if (store_.rows() == 0) co_return;
    co_yield store_.assemble();
    co_yield input_.sort();
    for (const WindowFunctionPtr& output : outputs_) co_yield output->prepare();
  }

  OperatorContext context_;
  const Window& window_;
  RowStore store_;
  WindowInput input_;
  std::vector<WindowFunctionPtr> outputs_;
  RowDealer dealer_;
  Phases phases_;
};

}  // namespace

OperatorPtr make_window(const OperatorContext& context) {
  return make_in_parts(context.spiller, std::make_unique<WindowOperator>(context));
}

}  // namespace rabbet
