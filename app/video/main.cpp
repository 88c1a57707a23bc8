// Decodes and encodes videos, for `extractFrames`, `VideoReader` and `VideoWriter`.

#include "engine/core/error.h"
#include "engine/imaging/image_file.h"
#include "engine/system/platform.h"

#include <QByteArray>
#include <QtEnvironmentVariables>

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include <csignal>
#include <format>
#include <iostream>

namespace {

using namespace headroom;

/// With its first frame grabbed.
cv::VideoCapture openVideo(const std::string& video)
{
    cv::VideoCapture capture(video, cv::CAP_FFMPEG);
    if (!capture.grab())
        throw badInput("this is not a video that can be decoded, or it is damaged");
    return capture;
}

double announcedFrames(const cv::VideoCapture& capture)
{
    return std::max(capture.get(cv::CAP_PROP_FRAME_COUNT), 0.0);
}

bool retrieveRgb(cv::VideoCapture& capture, cv::Mat& frame)
{
    if (!capture.retrieve(frame))
        return false;
    cv::cvtColor(frame, frame, cv::COLOR_BGR2RGB);
    return true;
}

std::streamsize bytesOf(const cv::Mat& frame)
{
    return static_cast<std::streamsize>(frame.total() * frame.elemSize());
}

void extract(const std::string& video, const Path& folder, int every)
{
    cv::VideoCapture capture = openVideo(video);
    const double total = announcedFrames(capture);
    if (every == 0)
        every = static_cast<int>(std::clamp(
            std::min(capture.get(cv::CAP_PROP_FPS) / 2, total > 0 ? total / 10 : 15), 1.0, 1000.0));

    cv::Mat frame;
    for (int index = 0; index == 0 || capture.grab(); ++index) {
        if (index % every != 0 || !retrieveRgb(capture, frame))
            continue;
        writeImage(folder / std::format("frame_{:06}.jpg", index), frame);
        std::cout << std::format("{} {:.0f}\n", index, total) << std::flush;
    }
}

/// Prints "rate frames". It answers each number that it reads with "width height seconds" and that
/// frame's pixels, or with "none".
void decode(const std::string& video, bool seeksExactly)
{
    constexpr std::int64_t shortestJump = 50;
    cv::VideoCapture capture = openVideo(video);
    const double stated = capture.get(cv::CAP_PROP_FPS);
    const double rate = stated > 0 && stated < 10'000 ? stated : 25;
    std::cout << std::format("{} {:.0f}\n", rate, announcedFrames(capture)) << std::flush;

    cv::Mat frame;
    bool isGrabbed = true;
    for (std::int64_t grabbed = 0, wanted = 0; std::cin >> wanted;) {
        if (!seeksExactly && (wanted < grabbed || wanted > grabbed + shortestJump)) {
            capture.set(cv::CAP_PROP_POS_FRAMES, static_cast<double>(wanted));
            grabbed = wanted;
            isGrabbed = capture.grab();
        } else if (wanted < grabbed) {
            capture = openVideo(video);
            grabbed = 0;
            isGrabbed = true;
        }
        for (; isGrabbed && grabbed < wanted; ++grabbed)
            isGrabbed = capture.grab();
        if (!isGrabbed || !retrieveRgb(capture, frame)) {
            std::cout << "none\n" << std::flush;
            continue;
        }
        // A stream without time stamps gives 0 throughout.
        const double stamp = capture.get(cv::CAP_PROP_POS_MSEC) / 1000;
        std::cout << std::format("{} {} {:.6f}\n", frame.cols, frame.rows,
                                 stamp > 0 ? stamp : static_cast<double>(wanted) / rate);
        std::cout.write(frame.ptr<char>(), bytesOf(frame)).flush();
    }
}

/// Reads the frames' pixels until its input ends.
void encode(const std::string& video, cv::Size size, double rate)
{
    cv::VideoWriter writer(video, cv::CAP_FFMPEG, cv::VideoWriter::fourcc('m', 'p', '4', 'v'), rate,
                           size);
    if (!writer.isOpened())
        throw failure("this video could not be written");
    for (cv::Mat frame(size, CV_8UC3); std::cin.read(frame.ptr<char>(), bytesOf(frame));) {
        cv::cvtColor(frame, frame, cv::COLOR_RGB2BGR);
        writer.write(frame);
    }
}

} // namespace

int main(int argc, char* argv[])
try {
    // A playlist under a video's name must not make the decoder fetch anything.
    qputenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", "protocol_whitelist;file");
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    std::signal(SIGINT, SIG_IGN); // Its parent decides what is kept.
    useBinaryStreams();
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 4 && words[0] == "extract")
        extract(words[1], pathFromUtf8(words[2]), std::stoi(words[3]));
    else if (words.size() == 3 && words[0] == "decode")
        decode(words[1], words[2] == "exact");
    else if (words.size() == 5 && words[0] == "encode")
        encode(words[1], {std::stoi(words[2]), std::stoi(words[3])},
               QByteArray(words[4].c_str()).toDouble());
    else
        throw badInput("headroom and headroom-gui start this program themselves");
    return 0;
} catch (const std::exception& exception) {
    const Error error = Error::from(exception);
    std::cout << error.cause() << '\n';
    return error.kind() == Error::Kind::BadInput ? 2 : 1;
}
