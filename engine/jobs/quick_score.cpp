#include "engine/jobs/quick_score.h"

#include "engine/text/json.h"

namespace headroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QuickScore, isDense, ap50, images)

QuickScore QuickScore::of(const Metadata& metadata)
{
    return parseJson(metadata.at("quick"), {}).get<QuickScore>();
}

Metadata QuickScore::toMetadata() const
{
    return {{"quick", toText(*this)}};
}

} // namespace headroom
