#include "engine/commands/prediction/result_log.h"

#include "engine/core/qt_strings.h"
#include "engine/dataset/dataset_json.h"
#include "engine/system/write_error.h"

#include <QDir>
#include <QTemporaryFile>

#include <mutex>

namespace headroom {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FrameResult, file, name, size, detections, trackIds, frame,
                                   seconds, framesPerSecond)

struct ResultLog::File {
    std::mutex guard;
    QTemporaryFile bytes;
    std::vector<qint64> ends{0};
};

ResultLog::ResultLog() : m_file(std::make_unique<File>())
{
    if (!m_file->bytes.open())
        throw cannotWrite(toPath(QDir::tempPath()));
}

ResultLog::~ResultLog() = default;

void ResultLog::append(const FrameResult& result)
{
    const std::string text = toText(result);
    const std::scoped_lock lock(m_file->guard);
    QTemporaryFile& bytes = m_file->bytes;
    if (!bytes.seek(m_file->ends.back()) || bytes.write(text.data(), std::ssize(text)) < 0 ||
        !bytes.flush())
        throw cannotWrite(toPath(QDir::tempPath()));
    m_file->ends.push_back(bytes.pos());
}

std::size_t ResultLog::size() const
{
    const std::scoped_lock lock(m_file->guard);
    return m_file->ends.size() - 1;
}

FrameResult ResultLog::at(std::size_t index) const
{
    const std::scoped_lock lock(m_file->guard);
    const qint64 length = m_file->ends.at(index + 1) - m_file->ends[index];
    m_file->bytes.seek(m_file->ends[index]);
    return parseJson(m_file->bytes.read(length).toStdString(), {}).get<FrameResult>();
}

} // namespace headroom
