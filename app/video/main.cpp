// Writes the frames of a video as images, for `extractFrames`.

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"

#include <QByteArray>
#include <QtEnvironmentVariables>

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include <format>
#include <iostream>

namespace {

using namespace headroom;

void writeFrames(const std::string& video, const Path& folder, int every)
{
    // A playlist under a video's name must not make the decoder fetch anything.
    qputenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", "protocol_whitelist;file");
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    cv::VideoCapture capture(video, cv::CAP_FFMPEG);
    const double total = std::max(capture.get(cv::CAP_PROP_FRAME_COUNT), 0.0);
    if (every == 0)
        every = static_cast<int>(std::clamp(
            std::min(capture.get(cv::CAP_PROP_FPS) / 2, total > 0 ? total / 10 : 15), 1.0, 1000.0));

    int index = 0;
    for (cv::Mat frame; capture.grab(); ++index) {
        if (index % every != 0 || !capture.retrieve(frame))
            continue;
        cv::cvtColor(frame, frame, cv::COLOR_BGR2RGB);
        writeImage(folder / std::format("frame_{:06}.jpg", index), frame);
        std::cout << std::format("{} {:.0f}\n", index, total) << std::flush;
    }
    if (index == 0)
        throw badInput("this is not a video that can be decoded, or it is damaged");
}

} // namespace

int main(int argc, char* argv[])
try {
    if (argc != 4)
        throw badInput("headroom and headroom-gui start this program themselves");
    writeFrames(argv[1], pathFromUtf8(argv[2]), std::stoi(argv[3]));
    return 0;
} catch (const std::exception& exception) {
    const Error error = Error::from(exception);
    std::cout << error.cause() << '\n';
    return error.kind() == Error::Kind::BadInput ? 2 : 1;
}
