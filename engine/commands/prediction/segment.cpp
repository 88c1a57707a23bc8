#include "engine/commands/prediction/segment.h"

#include "engine/imaging/mask_shapes.h"
#include "engine/text/phrases.h"

namespace headroom {
namespace {

/// The model's input, so a smaller window shows it no more detail.
constexpr int leastWindow = 1024;

bool lacksMask(const Annotation& object)
{
    return object.shape.mask().empty() && !object.crowd;
}

std::vector<Suggestion> masksForLabels(PredictionSession& session, const SegmentJob& job,
                                       const Image& image, const Monitor& monitor)
{
    std::vector<Annotation> objects = image.annotations;
    std::erase_if(objects, std::not_fn(lacksMask));
    std::vector<Box> boxes(objects.size());
    std::ranges::transform(objects, boxes.begin(),
                           [](const Annotation& one) { return one.shape.box; });
    std::vector<Suggestion> suggestions;
    for (auto object = objects.begin(); const Detection& found : masksInBoxes(
                                            session, job, image.file, image.size, boxes, monitor)) {
        if (const std::optional<Shape> shape =
                shapeFromMask(found.shape.mask(), ShapeKind::Bitmap, image.size))
            suggestions.push_back({object->classId, *shape, found.score, "SAM 2.1", object->id});
        ++object;
    }
    return suggestions;
}

} // namespace

SegmentJob segmentJob(PredictionSession& session, const PixelMapping& mapping,
                      const PredictionResources& resources, const Monitor& monitor)
{
    return {session.findPublished(promptableWeights(), monitor, "or draw the outlines by hand"),
            mapping,
            {},
            resources};
}

DetectionsEvent segmentImage(PredictionSession& session, const PromptedImage& image,
                             const PixelMapping& mapping, const Monitor& monitor,
                             const PredictionResources& resources)
{
    SegmentJob job = segmentJob(session, mapping, resources, monitor);
    job.images = {image};
    DetectionsEvent answer;
    session.segment(job, monitor, [&answer](std::size_t /*image*/, const DetectionsEvent& result) {
        answer = result;
    });
    if (!answer.problem.empty())
        throw badInput(answer.problem, image.file);
    return answer;
}

std::optional<Box> windowAround(const Box& region, Size image)
{
    // Windows start at multiples of a quarter of their side, and so hold any region of three
    // quarters.
    int side = leastWindow;
    while (0.75 * side < std::max(region.width, region.height))
        side *= 2;
    if (1.4 * side >= image.longestSide())
        return std::nullopt;
    const auto startAround = [side](double middle, int whole) {
        const double step = side / 4.0;
        return std::clamp<double>(step * std::round((middle - side / 2.0) / step), 0,
                                  std::max(whole - side, 0));
    };
    return intersection({startAround(region.centre().x, image.width),
                         startAround(region.centre().y, image.height), 1.0 * side, 1.0 * side},
                        Box::covering(image));
}

std::vector<Detection> masksInBoxes(PredictionSession& session, SegmentJob job, const Path& file,
                                    Size size, const std::vector<Box>& boxes,
                                    const Monitor& monitor)
{
    // A mask has 256 cells a side, of which an object should span a dozen.
    const double leastSide = size.longestSide() / 20.0;
    std::vector<std::vector<std::size_t>> places; // Of the boxes in each window.
    for (std::size_t place = 0; const Box& box : boxes) {
        const std::optional<Box> wanted =
            std::max(box.width, box.height) < leastSide ? windowAround(box, size) : std::nullopt;
        auto image = std::ranges::find_if(job.images, [&](const PromptedImage& known) {
            return wanted ? known.window && known.window->encloses(box) : !known.window;
        });
        if (image == job.images.end()) {
            image = job.images.insert(image, {file, wanted});
            places.emplace_back();
        }
        image->prompts.push_back({box});
        places[static_cast<std::size_t>(image - job.images.begin())].push_back(place++);
    }
    std::vector<Detection> masks(boxes.size());
    if (boxes.empty())
        return masks;
    session.segment(
        job, {.notice = monitor.notice, .stopRequested = monitor.stopRequested},
        [&](std::size_t window, const DetectionsEvent& result) {
            if (!result.problem.empty() || result.size != size)
                throw badInput(
                    result.problem.empty() ? "this image has changed size" : result.problem, file);
            for (auto found = result.detections.begin(); const std::size_t place : places[window]) {
                masks[place] = {Shape::of(found->shape.mask().clipped(boxes[place])), 0,
                                found->score};
                ++found;
            }
        });
    return masks;
}

std::map<ImageId, std::vector<Suggestion>> suggestMasks(PredictionSession& session,
                                                        const std::vector<Image>& images,
                                                        const PixelMapping& mapping,
                                                        const Monitor& monitor,
                                                        const PredictionResources& resources)
{
    std::vector<const Image*> wanted = pointersTo(images);
    std::erase_if(wanted, [](const Image* image) {
        return std::ranges::none_of(image->annotations, lacksMask);
    });
    if (wanted.empty())
        throw badInput("there is no object that has only a box", {},
                       "draw or import some boxes first");
    const SegmentJob job = segmentJob(session, mapping, resources, monitor);
    std::map<ImageId, std::vector<Suggestion>> masks;
    for (std::int64_t done = 0; const Image* image : wanted) {
        try {
            monitor.advance({"Outlining", done++, std::ssize(wanted)});
            masks[image->id] = masksForLabels(session, job, *image, monitor);
        } catch (const Error& error) {
            if (error.kind() == Error::Kind::BadInput && error.file() == image->file) {
                monitor.notice(badInput(error.cause(), image->file, "it was skipped").what());
                continue;
            }
            if (error.kind() != Error::Kind::Cancelled || masks.empty())
                throw;
            monitor.notice(std::format("Cancelled after {} of {}. The masks made so far are kept.",
                                       masks.size(), counted(wanted.size(), "image")));
            break;
        }
    }
    return masks;
}

} // namespace headroom
