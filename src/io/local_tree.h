// Lists and removes local folders. std::filesystem does too, but libstdc++'s iterator ends the process if it
// runs out of memory.
#pragma once

#include <filesystem>
#include <system_error>
#include <vector>

namespace rabbet {

// The paths of what `folder` holds, in no order.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder, std::error_code& error);
// Throws std::filesystem::filesystem_error instead.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

// Removes all that it can, and follows no link. What is already gone is no error.
std::error_code remove_tree(const char* path) noexcept;

}  // namespace rabbet
