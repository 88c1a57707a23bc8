#pragma once

#include <string>

namespace headroom {

std::string productVersion();

} // namespace headroom
