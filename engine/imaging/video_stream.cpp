#include "engine/imaging/video_stream.h"

#include "engine/core/error.h"
#include "engine/core/qt_strings.h"
#include "engine/core/task_thread.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/resize.h"
#include "engine/system/child_process.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"

#include <QProcess>

#include <format>

namespace headroom {

/// A `headroom-video` on a thread of its own, since a `QProcess` belongs to the one that made it.
/// Its calls block, and return false or nothing once the process has died or hangs.
class VideoProcess {
public:
    VideoProcess(const Path& programs, const QStringList& arguments)
    {
        run([&] {
            auto process = std::make_unique<QProcess>();
            process->setStandardErrorFile(QProcess::nullDevice());
            startChild(*process, programs / programName("headroom-video"), arguments);
            m_process = std::move(process);
        });
    }

    ~VideoProcess()
    {
        finish();
        run([this] { m_process.reset(); });
    }

    bool write(const void* bytes, std::size_t count)
    {
        bool isSent = false;
        run([&] {
            isSent =
                m_process->state() != QProcess::NotRunning &&
                m_process->write(static_cast<const char*>(bytes), static_cast<qint64>(count)) >= 0;
            while (isSent && m_process->bytesToWrite() > 0)
                isSent = m_process->waitForBytesWritten(patience);
        });
        return isSent;
    }

    QByteArrayList readWords()
    {
        QByteArrayList words;
        run([&] {
            while (!m_process->canReadLine() && m_process->waitForReadyRead(patience)) {
            }
            if (m_process->canReadLine())
                words = m_process->readLine().trimmed().split(' ');
        });
        return words;
    }

    bool read(cv::Mat& pixels)
    {
        auto left = static_cast<qint64>(pixels.total()) * static_cast<qint64>(pixels.elemSize());
        run([&] {
            for (char* next = pixels.ptr<char>();
                 left > 0 &&
                 (m_process->bytesAvailable() > 0 || m_process->waitForReadyRead(patience));) {
                const qint64 count = m_process->read(next, left);
                next += count;
                left -= count;
            }
        });
        return left == 0;
    }

    bool finish()
    {
        bool hasSucceeded = false;
        run([&] {
            m_process->closeWriteChannel();
            m_process->waitForFinished(patience);
            hasSucceeded = m_process->state() == QProcess::NotRunning &&
                           m_process->exitStatus() == QProcess::NormalExit &&
                           m_process->exitCode() == 0;
        });
        return hasSucceeded;
    }

private:
    static constexpr int patience = 50'000;

    void run(const std::function<void()>& work)
    {
        m_thread.submit(std::packaged_task<void()>(work)).get();
    }

    TaskThread m_thread;
    std::unique_ptr<QProcess> m_process;
};

VideoReader::VideoReader(const Path& video, Seeking seeking, const Path& programs)
{
    requireFile(video);
    m_process = std::make_unique<VideoProcess>(
        programs, QStringList{"decode", pathToQString(absolutePath(video)),
                              seeking == Seeking::Exact ? "exact" : "quick"});
    const QByteArrayList words = m_process->readWords();
    if (words.size() != 2)
        throw badInput("this is not a video that can be decoded, or it is damaged", video);
    m_framesPerSecond = words[0].toDouble();
    m_announcedFrames = words[1].toLongLong();
}

VideoReader::~VideoReader() = default;

std::optional<VideoFrame> VideoReader::frameAt(std::int64_t index)
{
    const std::string request = std::format("{}\n", index);
    const QByteArrayList words = !m_hasCrashed && m_process->write(request.data(), request.size())
                                     ? m_process->readWords()
                                     : QByteArrayList();
    m_hasCrashed = words.isEmpty();
    if (words.size() != 3)
        return std::nullopt;
    VideoFrame frame{cv::Mat(words[1].toInt(), words[0].toInt(), CV_8UC3), words[2].toDouble()};
    m_hasCrashed = !m_process->read(frame.rgb);
    if (m_hasCrashed)
        return std::nullopt;
    m_decodedFrames = index + 1;
    m_lastSeconds = frame.seconds;
    return frame;
}

std::string VideoReader::describeDamage() const
{
    // Some containers know only their duration, from which the number of frames is an estimate.
    const double framesByTime = m_lastSeconds * m_framesPerSecond + 1;
    const double slack = std::max(2.0, m_framesPerSecond / 5);
    if (!m_hasCrashed && std::max(static_cast<double>(m_decodedFrames), framesByTime) + slack >=
                             static_cast<double>(m_announcedFrames))
        return {};
    return std::format(
        "This video is damaged or cut short. Only its first {} frames{} could be decoded, and the "
        "results cover those.",
        m_decodedFrames,
        m_announcedFrames > m_decodedFrames ? std::format(" of {}", m_announcedFrames) : "");
}

VideoWriter::VideoWriter(const Path& video, Size size, double framesPerSecond)
    : m_file(video),
      m_size(size),
      m_process(std::make_unique<VideoProcess>(
          programFolder(),
          QStringList{"encode", pathToQString(absolutePath(video)), QString::number(size.width),
                      QString::number(size.height), QString::number(framesPerSecond)}))
{
}

VideoWriter::~VideoWriter() = default;

void VideoWriter::write(const cv::Mat& rgb)
{
    const cv::Mat frame = sizeOf(rgb) == m_size ? rgb.clone() : resized(rgb, m_size);
    if (!m_process->write(frame.data, frame.total() * frame.elemSize()))
        throw failure("this video could not be written", m_file);
}

void VideoWriter::finish()
{
    if (!m_process->finish())
        throw failure("this video could not be written", m_file);
}

} // namespace headroom
