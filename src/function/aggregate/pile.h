#pragma once

#include <algorithm>
#include <span>

#include "base/long_loops.h"
#include "function/aggregate/states.h"

namespace rabbet {

// A growing sequence in a state, which starts as zero bytes. Its chunks lie in an arena and never move, so at
// most half of its room is unused.
template <typename T>
class Pile {
 public:
  [[nodiscard]] size_t size() const {
    return last_ == nullptr ? 0 : last_->before + (next_ - last_->items());
  }

  [[nodiscard]] const T* next() const { return next_; }

  // What `size` reads.
  [[nodiscard]] const void* last_chunk() const { return last_; }

  void push(const T& item, Arena& arena) {
    if (next_ == end_) [[unlikely]]
      add_chunk(1, arena);
    *next_++ = item;
  }

  // Uninitialised room for `count` more items, side by side.
  std::span<T> extend(size_t count, Arena& arena) {
    if (count > static_cast<size_t>(end_ - next_)) add_chunk(count, arena);
    return {std::exchange(next_, next_ + count), count};
  }

  // Returns the copies of the other's items.
  std::span<T> append(const Pile& other, Arena& arena) {
    const std::span<T> room = extend(other.size(), arena);
    other.copy_to(room.data());
    return room;
  }

  void copy_to(T* out) const {
    size_t end = size();
    InterruptPacer pacer;
    for (Chunk* chunk = last_; chunk != nullptr; end = chunk->before, chunk = chunk->previous) {
      pacer.add_steps(end - chunk->before);
      copy_long(out + chunk->before, chunk->items(), (end - chunk->before) * sizeof(T));
    }
  }

  // Returns a copy of the items, for a caller that must also save what they point at.
  std::vector<T> save(std::string& out) const {
    std::vector<T> items(size());
    copy_to(items.data());
    const size_t count = items.size();
    save_bytes(&count, sizeof(count), out);
    save_bytes(items.data(), count * sizeof(T), out);
    return items;
  }

  std::span<T> restore(std::string_view& in, Arena& arena) {
    *this = {};
    const std::span<T> items = extend(load<size_t>(in.data()), arena);
    in.remove_prefix(sizeof(size_t));
    if (!items.empty()) in.remove_prefix(in.copy(reinterpret_cast<char*>(items.data()), items.size_bytes()));
    return items;
  }

 private:
  struct Chunk {
    Chunk* previous;
    size_t before;  // How many items the earlier chunks hold.

    T* items() { return reinterpret_cast<T*>(this + 1); }
  };

  [[gnu::noinline]] void add_chunk(size_t min_items, Arena& arena) {
    constexpr size_t kFirstItems = 32 / sizeof(T);
    constexpr size_t kMostItems = (size_t{256} << 10) / sizeof(T);
    const size_t before = size();
    const size_t capacity = std::max(min_items, std::clamp(before, kFirstItems, kMostItems));
    auto* chunk = arena.allocate_array<Chunk>(1 + ceil_div(capacity * sizeof(T), sizeof(Chunk)));
    *chunk = {last_, before};
    last_ = chunk;
    next_ = chunk->items();
    end_ = next_ + capacity;
  }

  T* next_;
  T* end_;
  Chunk* last_;
};

}  // namespace rabbet
