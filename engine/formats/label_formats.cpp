#include "engine/formats/label_format.h"
#include "engine/text/phrases.h"

namespace headroom {

// Each is defined in readers/.
LabelFormat cocoFormat();
LabelFormat createMlFormat();
LabelFormat csvFormat();
LabelFormat cvatFormat();
LabelFormat dotaFormat();
LabelFormat instanceMasksFormat();
LabelFormat kittiFormat();
LabelFormat labelMapsFormat();
LabelFormat labelMeFormat();
LabelFormat labelStudioFormat();
LabelFormat labelboxFormat();
LabelFormat pascalTextFormat();
LabelFormat superviselyFormat();
LabelFormat viaFormat();
LabelFormat vocFormat();
LabelFormat vottFormat();
LabelFormat yoloFormat();

const std::vector<LabelFormat>& labelFormats()
{
    static const std::vector<LabelFormat> formats{
        cocoFormat(),        vocFormat(),         cvatFormat(), labelMeFormat(),
        labelStudioFormat(), superviselyFormat(), viaFormat(),  vottFormat(),
        labelboxFormat(),    createMlFormat(),    dotaFormat(), kittiFormat(),
        pascalTextFormat(),  yoloFormat(),        csvFormat(),  instanceMasksFormat(),
        labelMapsFormat()};
    return formats;
}

Error unknownFormat(const Path& file, std::string_view reason)
{
    std::vector<std::string> titles;
    std::ranges::transform(labelFormats(), std::back_inserter(titles), &LabelFormat::title);
    return badInput(std::format("this file is in an unknown format, as {}", reason), file,
                    "Headroom reads " + listed(titles, titles.size()));
}

} // namespace headroom
