#include "engine/loader/sample.h"

#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"

namespace headroom {

Sample resized(Sample sample, Size size)
{
    const Size before = sizeOf(sample.rgb);
    if (before == size)
        return sample;
    const Transform scaling = Transform::resizing(before, size);
    sample.rgb = resized(sample.rgb, size);
    for (TargetObject& object : sample.target.objects)
        object.shape = object.shape.transformed(scaling);
    for (Box& region : sample.target.ignored)
        region = scaling(region);
    if (!sample.target.labelMap.empty())
        sample.target.labelMap = sample.target.labelMap.resized(size);
    return sample;
}

} // namespace headroom
