#pragma once

#include "engine/core/path.h"
#include "engine/geometry/box.h"
#include "engine/system/process.h"

#include <opencv2/core/mat.hpp>

#include <memory>
#include <optional>

// Videos, a frame at a time. `headroom-video` does the coding, so that a damaged file cannot take
// this program down. Any thread may use one of these, but only one at a time.
namespace headroom {

class VideoProcess;

struct VideoFrame {
    cv::Mat rgb;
    double seconds = 0; ///< From the start of the video.
};

class VideoReader {
public:
    /// `Quick` jumps by time stamps, which may miss by a frame in a video of uneven rate.
    enum class Seeking { Exact, Quick };

    /// Throws for a file that has no frame to decode.
    explicit VideoReader(const Path& video, Seeking seeking = Seeking::Exact,
                         const Path& programs = programFolder());
    ~VideoReader();

    double framesPerSecond() const { return m_framesPerSecond; }
    /// As the file announces it, which may be wrong. 0 if it does not.
    std::int64_t announcedFrames() const { return m_announcedFrames; }

    /// Counted from 0. Empty past the last one that can be decoded.
    std::optional<VideoFrame> frameAt(std::int64_t index);
    /// Once all frames have been read in order: a sentence if they were too few, or else nothing.
    std::string describeDamage() const;

private:
    std::unique_ptr<VideoProcess> m_process;
    double m_framesPerSecond = 0;
    std::int64_t m_announcedFrames = 0;
    std::int64_t m_decodedFrames = 0;
    double m_lastSeconds = 0;
    bool m_hasCrashed = false;
};

/// Writes MPEG-4 video in the container that the file's extension names.
class VideoWriter {
public:
    VideoWriter(const Path& video, Size size, double framesPerSecond);
    /// Leaves a playable file with the frames so far.
    ~VideoWriter();

    void write(const cv::Mat& rgb);
    /// The same as the destructor, but it throws if the file could not be completed.
    void finish();

private:
    Path m_file;
    Size m_size;
    std::unique_ptr<VideoProcess> m_process;
};

} // namespace headroom
