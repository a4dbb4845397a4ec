// A user's program, which checks that exceptions and memory cross to and from librabbet.so as they should.
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <new>

#include "rabbet/database.h"
#include "rabbet/snapshot.h"

// A block from this allocator cannot go back to another, nor another's to this one.
constexpr size_t kOffset = alignof(std::max_align_t);

void* operator new(size_t bytes) {
  auto* block = static_cast<char*>(std::malloc(bytes + kOffset));
  if (block == nullptr) throw std::bad_alloc();
  return block + kOffset;
}

void operator delete(void* block) noexcept {
  if (block != nullptr) std::free(static_cast<char*>(block) - kOffset);
}

void operator delete(void* block, size_t /*bytes*/) noexcept { operator delete(block); }

struct Own {};

struct Witness {
  ~Witness() { std::cout << "unwinding " << std::uncaught_exceptions() << '\n'; }
};

int main() {
  rabbet::Connection connection = rabbet::Database({.settings = {.threads = 2, .profile = true}}).connect();
  try {
    const Witness witness;
    connection.execute("SELEKT");
  } catch (const rabbet::Error& error) {
    std::cout << "parse error " << (error.kind() == rabbet::ErrorKind::kParse) << '\n';
  }
  try {
    connection.execute("SELECT ('x' || i)::INT FROM range(100000) t(i)").next();
  } catch (const std::exception& error) {
    std::cout << "from a worker " << (dynamic_cast<const rabbet::Error*>(&error) != nullptr) << '\n';
  }
  try {
    connection.execute("FROM range(9)").write_text(rabbet::TextFormat::kCsv, [](auto) { throw Own(); });
  } catch (const Own&) {
    std::cout << "through the library\n";
  }
  std::cout << "in flight " << std::uncaught_exceptions() << '\n';

  rabbet::Result result = connection.execute("SELECT regexp_replace(repeat('ab', 40), '(a|b)+', 'text')");
  std::cout << result.next()->cell(0, 0).as<std::string>() << ' '
            << rabbet::to_json(*result.snapshot()).front();
}
