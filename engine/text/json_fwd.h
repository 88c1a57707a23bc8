#pragma once

#include <nlohmann/json_fwd.hpp>

namespace headroom {

/// For headers, which should not make every file that includes them parse the whole library.
using Json = nlohmann::json;

} // namespace headroom
