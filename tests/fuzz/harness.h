// What the targets that run queries have in common.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "rabbet/database.h"

namespace rabbet::fuzz {

// The one that holds this file.
std::filesystem::path source_folder();
// A folder that lasts as long as the process.
const std::filesystem::path& scratch_folder();

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// To a new database with one thread and little memory, confined to the scratch folder, which is its data
// folder.
Connection connect(const std::string& state_folder = {});

// All of a query's rows.
std::string rows_as_csv(Connection& connection, const std::string& sql, const Parameters& parameters = {});

// Throws a Finding unless `error` blames the query, or names `file`.
void require_fair_blame(const Error& error, std::string_view file);

// Takes a byte off `input`, or gives 0 if it is empty.
uint8_t take_byte(std::string_view& input);

}  // namespace rabbet::fuzz
