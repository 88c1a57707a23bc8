// time-segmenting IMAGE... prints, as JSON, what click to segment takes as the window uses it: the
// median seconds to encode an image and to answer a click, and the worker's peak resident bytes.

#include "engine/commands/prediction/segment.h"
#include "engine/core/stopwatch.h"
#include "engine/imaging/mask_shapes.h"
#include "engine/text/json.h"

#include <QCoreApplication>

#include <opencv2/core/utility.hpp>

#include <fstream>
#include <iostream>

using namespace headroom;

namespace {

double medianOf(std::vector<double> values)
{
    std::ranges::sort(values);
    return values.at(values.size() / 2);
}

Bytes peakOf(std::int64_t pid)
{
    std::ifstream status(std::format("/proc/{}/status", pid));
    Bytes kibibytes = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:")
            status >> kibibytes;
    }
    return 1024 * kibibytes;
}

} // namespace

int main(int argc, char* argv[])
try {
    const QCoreApplication application(argc, argv);
    cv::setNumThreads(0); // As in the window.
    PredictionSession session;
    const PredictionResources cpu{DeviceId::cpu()};
    std::vector<double> encodings;
    std::vector<double> clicks;
    for (const char* name : std::span(argv + 1, argv + argc)) {
        Stopwatch watch;
        const Size size = segmentImage(session, {name}, {}, {}, cpu).size;
        encodings.push_back(watch.seconds());
        for (const double share : {0.3, 0.4, 0.5, 0.6, 0.7}) {
            watch.restart();
            const Prompt click{.inside = {{share * size.width, share * size.height}}};
            shapeFromMask(segmentImage(session, {name, {}, {click}}, {}, {}, cpu)
                              .detections.at(0)
                              .shape.mask(),
                          ShapeKind::Bitmap, size);
            clicks.push_back(watch.seconds());
        }
    }
    std::cout << toText({{"encoding", medianOf(encodings)},
                         {"click", medianOf(clicks)},
                         {"peak", peakOf(session.workerPid().value())}})
              << '\n';
    return 0;
} catch (const std::exception& exception) {
    std::cerr << exception.what() << '\n';
    return 1;
}
