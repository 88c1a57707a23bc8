#include "engine/formats/label_format.h"

namespace headroom {

// Each is defined in readers/.
LabelFormat cocoFormat();
LabelFormat createMlFormat();
LabelFormat csvFormat();
LabelFormat cvatFormat();
LabelFormat dotaFormat();
LabelFormat labelMeFormat();
LabelFormat labelStudioFormat();
LabelFormat vocFormat();
LabelFormat yoloFormat();

const std::vector<LabelFormat>& labelFormats()
{
    static const std::vector<LabelFormat> formats{
        cocoFormat(),     vocFormat(),  cvatFormat(), labelMeFormat(), labelStudioFormat(),
        createMlFormat(), dotaFormat(), yoloFormat(), csvFormat()};
    return formats;
}

} // namespace headroom
