#include "engine/core/version.h"

namespace headroom {

std::string productVersion()
{
    return HEADROOM_VERSION;
}

} // namespace headroom
