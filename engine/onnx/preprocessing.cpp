#include "engine/onnx/preprocessing.h"

#include "engine/imaging/resize.h"
#include "engine/onnx/operations.h"

namespace headroom::onnx {
namespace {

/// Each new row is the sum of the rows under its window, each times the length that they share.
/// Lengths are whole numbers here: a row of the source is `2 * to` long. [from, N] -> [to, N]
Value sumOverWindows(const Value& rows, const Value& from, const Value& to, Type type)
{
    const Value pixel = to * 2.0;
    const Value reach = maximum(from, to);
    const Value centres = unsqueeze(range(to) * 2.0 + 1.0, 1) * from;
    const Value starts = centres - reach;
    // The first window may start before the image, and division rounds towards zero.
    const Value taps = (starts + pixel) / pixel - 1.0 + range((reach + to - 1.0) / to + 1.0);
    const Value ends = minimum((taps + 1.0) * pixel, centres + reach);
    const Value shared = maximum(ends - maximum(taps * pixel, starts), 0.0);

    const Value taken = cast(gather(rows, minimum(maximum(taps, 0.0), from - 1.0)), type);
    return squeeze(node("MatMul", {unsqueeze(cast(shared, type), 1), taken}), 1);
}

/// [height, width, 3] -> float, of the height and width in `to`
Value resizedImage(const Value& image, const Value& from, const Value& to)
{
    const auto height = [](const Value& size) { return slice(size, 0, 0, 1); };
    const auto width = [](const Value& size) { return slice(size, 0, 1, 2); };
    const auto turned = [](const Value& rows) {
        return transpose(reshape(rows, {0, -1, 3}), {1, 0, 2});
    };
    // Single precision holds the first sums exactly, up to 32,896 rows.
    const Value shortened =
        sumOverWindows(reshape(image, {0, -1}), height(from), height(to), Type::Float);
    const Value sums = cast(
        sumOverWindows(reshape(turned(shortened), {0, -1}), width(from), width(to), Type::Double),
        Type::Long);
    const Value reach = maximum(from, to);
    const Value half = height(reach) * width(reach) * 2.0;
    return turned(cast((sums + half) / (half * 2.0), Type::Float));
}

/// As `fitted` does it.
Value sizeFor(const Value& source, InputView view)
{
    const Value sides = cast(source, Type::Double);
    const Value longest = node("ReduceMax", {sides});
    const Value wanted = view.isTiled() ? minimum(longest, static_cast<double>(view.side()))
                                        : source.graph->scalar(view.size, Type::Double);
    return maximum(cast(sides * (wanted / longest) + 0.5, Type::Long), 1.0);
}

} // namespace

NetworkInput preprocess(const Value& image, InputView view)
{
    const double alignment = view.sizeMultiple;
    const Value source = node(Type::Long, "Shape", {image}, {{"end", 2}});
    const Value content = sizeFor(source, view);
    const Value padding = (content + (alignment - 1)) / alignment * alignment - content;
    const Value pixels = resizedImage(image, source, content);
    return {unsqueeze(
                padAfter(pixels, concat({padding, image.graph->list({0})}), paddingGrey * 1.0), 0),
            source, content};
}

} // namespace headroom::onnx
