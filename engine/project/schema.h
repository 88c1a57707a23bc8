#pragma once

#include "engine/project/database.h"

namespace headroom {

/// Makes an empty project of an empty database.
void createSchema(Database& database);

/// Brings an older project up to the current schema in one transaction, and says whether it had to.
/// Refuses a newer project, an empty database and any other program's, without writing to them.
bool migrate(Database& database);

} // namespace headroom
