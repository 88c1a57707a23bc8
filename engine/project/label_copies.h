#pragma once

#include "engine/project/database.h"

#include <optional>
#include <vector>

// The automatic copies of a project's store, which lie in a folder beside it.
namespace headroom {

/// Newest first.
std::vector<Path> labelCopiesOf(const Path& store);

/// Keeps the latest state and a few earlier ones, which are ten minutes apart at least.
void addLabelCopy(Database& store);

/// Whether the store is missing, empty or fails SQLite's check. Reads all of it.
bool isDamaged(const Path& store);

/// The newest that is not damaged itself.
std::optional<Path> latestLabelCopyOf(const Path& store);

/// When that copy was made, in local time.
std::string describeLabelCopy(const Path& copy);

/// Puts a copy in the store's place. What was there stays beside it under another name.
void restoreLabelCopy(const Path& copy, const Path& store);

} // namespace headroom
