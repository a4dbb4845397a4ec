// The part of a row kernel that does not depend on its function: encodings, widths and NULLs.
#include "function/row_kernel.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/interrupt.h"
#include "function/operands.h"
#include "vector/reshape.h"

namespace rabbet::row_kernel_detail {
namespace {

constexpr size_t kMaxParameters = 10;

void intersect_validity(Vector& result, const Vector& argument) {
  const uint8_t* __restrict theirs = argument.validity();
  uint8_t* __restrict ours = result.mutable_validity();
  for (size_t row = 0, rows = result.size(); row < rows; ++row) ours[row] &= theirs[row];
}

// A row of text can cost any time, so a batch of them does not run all at once.
void run_in_stretches(const Loop& loop, const void* function, Frame& frame, std::span<Input> inputs) {
  constexpr size_t kRowsOfText = 256;
  const size_t stretch =
      std::ranges::count(loop.inputs, Physical::kString) > 0 ? kRowsOfText : kStepsBetweenChecks;
  uint8_t* const validity = frame.validity;
  size_t left = frame.rows;
  for (frame.rows = stretch; left > stretch; left -= stretch) {
    loop.run(function, frame);
    check_interrupt();
    for (size_t i = 0; i < inputs.size(); ++i) {
      const size_t bytes = (stretch & inputs[i].index_mask) * value_bytes(loop.inputs[i]);
      inputs[i].data = static_cast<const std::byte*>(inputs[i].data) + bytes;
    }
    frame.output = static_cast<std::byte*>(frame.output) + stretch * value_bytes(loop.output);
    if (validity != nullptr) frame.validity += stretch;
  }
  frame.rows = left;
  loop.run(function, frame);
  frame.validity = validity;
}

Vector run_loop(const Type& type, const Loop& loop, const void* function, std::span<const Vector> arguments,
                size_t rows) {
  Vector result = Vector::allocate(type, loop.output, rows);
  std::array<Buffer, kMaxParameters> held;
  std::array<Input, kMaxParameters + 1> inputs;
  KeepAlive heap;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Vector argument = to_width(decoded(arguments[i]), loop.inputs[i]);
    if (argument.is_flat() && argument.may_have_nulls()) intersect_validity(result, argument);
    if (loop.shares_text) heap = keep_both(std::move(heap), argument.heap());
    held[i] = argument.data_buffer();
    inputs[i] = {held[i].as<void>(), slot_mask(argument)};
  }

  Frame frame{inputs.data(), rows, result.data_buffer().as<void>()};
  if (loop.makes_nulls || result.may_have_nulls()) frame.validity = result.mutable_validity();
  run_in_stretches(loop, function, frame, std::span(inputs).first(arguments.size()));

  if (frame.validity != nullptr && std::memchr(frame.validity, 0, rows) == nullptr) result.set_validity({});
  if (is_integer(loop.output)) result.measure_range();
  result.set_heap(keep_both(std::move(heap), frame.arena.keep_alive()));
  return result;
}

}  // namespace

ScalarFunction::Kernel make_kernel(Type result, const Loop& loop, std::shared_ptr<const void> function) {
  RABBET_CHECK(loop.inputs.size() <= kMaxParameters);
  return [type = std::move(result), &loop, function = std::move(function)](std::span<const Vector> arguments,
                                                                           size_t rows) {
    arguments = arguments.first(loop.inputs.size());
    if (rows == 0 || std::ranges::any_of(arguments, is_null_constant)) return Vector::nulls(type, rows);
    // Without arguments a function may be volatile, so it runs for each row.
    if (!arguments.empty() && std::ranges::all_of(arguments, &Vector::is_constant)) {
      return Vector::constant(run_loop(type, loop, function.get(), arguments, 1), rows);
    }
    return run_loop(type, loop, function.get(), arguments, rows);
  };
}

StringView copy_text(std::string_view text, Arena& arena) {
  if (text.size() > StringView::kMaxBytes) {
    throw Error(ErrorKind::kOutOfRange, "a string cannot exceed 4 GiB");
  }
  return StringView::copy(text, arena);
}

std::shared_ptr<const void> own(const void* function, void (*destroy)(const void*)) {
  return {function, destroy};
}

}  // namespace rabbet::row_kernel_detail
