#pragma once

#include "engine/project/database.h"

namespace headroom {

/// Brings an empty database or an older project up to the current schema, in one transaction.
/// Refuses a newer project and any other program's database, without writing to them.
void migrate(Database& database);

} // namespace headroom
