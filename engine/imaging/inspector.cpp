#include "engine/imaging/inspector.h"

#include "engine/core/qt_strings.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/image_header.h"
#include "engine/system/files.h"
#include "engine/system/parallel.h"

#include <QCryptographicHash>
#include <QDataStream>
#include <QFile>

#include <mutex>
#include <unordered_set>

namespace headroom {

namespace {

constexpr const char* cacheName = "images.cache";
constexpr quint32 cacheVersion = 3;

/// Larger images are decoded one at a time, so that many cores do not take many gigabytes.
constexpr std::int64_t mostPixelsInParallel = 50'000'000;

/// Decodes copies of one file only once. Thread-safe.
class Decoder {
public:
    /// `result` must stay where it is.
    void inspect(const Path& file, ImageInfo& result)
    try {

        std::string bytes = readImageBytes(file);
        const std::string digest =
            QCryptographicHash::hash(bytes, QCryptographicHash::Md5).toHex().toStdString();
        if (const ImageInfo* copy = find(digest)) {
            result = *copy;
            return;
        }
        const std::int64_t pixels = readHeader(bytes).stored.pixels();
        std::unique_lock alone(m_large, std::defer_lock);
        if (pixels == 0 || pixels > mostPixelsInParallel)
            alone.lock();
        const ImagePreview seen = decodePreview(std::move(bytes), file);
        result = {{}, seen.size, seen.traits, seen.ranges, fingerprintOf(digest, seen.grey)};

        const std::scoped_lock lock(m_mutex);
        m_byDigest.emplace(digest, &result);
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::BadInput)
            throw;
        std::error_code unknown;
        result = {fs::exists(file, unknown) || unknown ? error.causeAndAdvice()
                                                       : "this image is missing"};
    }

private:
    const ImageInfo* find(const std::string& digest)
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_byDigest.find(digest);
        return found == m_byDigest.end() ? nullptr : found->second;
    }

    std::mutex m_mutex;
    std::mutex m_large;
    std::unordered_map<std::string, const ImageInfo*> m_byDigest;
};

/// Names the stored fields once, for reading and for writing.
void forEachField(auto& entry, const auto& field)
{
    auto& [failure, size, traits, ranges, print] = entry.inspection;
    field(entry.stamp.first, entry.stamp.second, size, traits, print.pixels, print.grey);
}

/// The first release's cache cannot spare a file from being read, but it still tells what one that
/// is gone held.
void readFirstVersion(QDataStream& input, ImageInfo& inspection)
{
    constexpr int stampBytes = 16;
    constexpr int bytesBeforeThumbnail = 30;
    input.skipRawData(stampBytes);
    input.readRawData(reinterpret_cast<char*>(&inspection.size), sizeof inspection.size);
    input.skipRawData(bytesBeforeThumbnail);
    input.readRawData(reinterpret_cast<char*>(&inspection.print.grey),
                      sizeof inspection.print.grey);
}

} // namespace

ImageInspector::ImageInspector(const Path& project)
{
    QFile file(project / cacheName);
    if (!file.open(QIODevice::ReadOnly))
        return;
    // The checksum stands in for checking each field.
    const QByteArray checksum = file.read(16);
    const QByteArray content = file.readAll();
    QDataStream input(content);
    quint32 version = 0;
    input >> version;
    if ((version != cacheVersion && version != 1) ||
        checksum != QCryptographicHash::hash(content, QCryptographicHash::Md5))
        return;
    while (!input.atEnd() && input.status() == QDataStream::Ok) {
        QByteArray path;
        QByteArray digest;
        input >> path >> digest;
        Entry& entry = m_entries[pathFromUtf8(path.toStdString())];
        entry.inspection.print.digest = digest.toStdString();
        if (version == 1) {
            readFirstVersion(input, entry.inspection);
            continue;
        }
        forEachField(entry, [&input](auto&... fields) {
            (input.readRawData(reinterpret_cast<char*>(&fields), sizeof fields), ...);
        });
        quint32 bands = 0;
        input >> bands;
        entry.inspection.ranges.resize(bands);
        for (ValueRange& range : entry.inspection.ranges)
            input >> range.low >> range.high;
    }
}

void ImageInspector::save(const Path& project) const
{
    if (!m_hasNews)
        return;
    QByteArray content;
    QDataStream output(&content, QIODevice::WriteOnly);
    output << cacheVersion;
    for (const auto& [path, entry] : m_entries) {
        if (entry.inspection.print.digest.empty())
            continue;
        output << QByteArray::fromStdString(toUtf8(path))
               << QByteArray::fromStdString(entry.inspection.print.digest);
        forEachField(entry, [&output](const auto&... fields) {
            (output.writeRawData(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
        });
        output << static_cast<quint32>(entry.inspection.ranges.size());
        for (const ValueRange& range : entry.inspection.ranges)
            output << range.low << range.high;
    }
    content.prepend(QCryptographicHash::hash(content, QCryptographicHash::Md5));
    try {
        writeFile(project / cacheName, std::string_view(content));
    } catch (const Error&) {
        return; // Without the cache, the images are only read again.
    }
}

void ImageInspector::inspect(const std::vector<Path>& files, const Monitor& monitor)
{
    std::vector<std::pair<const Path, Entry>*> open;
    for (const Path& file : files) {
        if (auto& entry = *m_entries.try_emplace(file).first; !entry.second.isCurrent)
            open.push_back(&entry);
    }
    std::unordered_set<const void*> seen;
    std::erase_if(open, [&seen](const void* entry) { return !seen.insert(entry).second; });

    Decoder decoder;
    forEachInParallel(open.size(), "Reading images", monitor, [&](std::size_t index) {
        auto& [file, entry] = *open[index];
        if (const auto stamp = stampOf(file);
            entry.stamp != stamp || entry.inspection.print.digest.empty()) {
            decoder.inspect(file, entry.inspection);
            entry.stamp = stamp;
            if (entry.inspection.failure.empty())
                m_hasNews = true;
        }
        entry.isCurrent = true;
    });
}

void ImageInspector::inspectUntil(const std::vector<Path>& files,
                                  const std::stop_token& stop) noexcept
try {
    inspect(files, {.stopRequested = [&stop] { return stop.stop_requested(); }});
} catch (const std::exception&) {
    return; // Whoever needs one of the rest inspects it, and then meets the error.
}

void ImageInspector::inspect(const Dataset& dataset, const Monitor& monitor)
{
    inspect(filesOf(dataset.images), monitor);
}

const ImageInfo* ImageInspector::remembered(const Path& file) const
{
    const auto found = m_entries.find(file);
    return found == m_entries.end() ? nullptr : &found->second.inspection;
}

std::string ImageInspector::faultOf(const Image& image) const
{
    const ImageInfo& now = of(image.file);
    return now.failure.empty() ? differenceFrom(image, now.size, now.print) : now.failure;
}

std::optional<Levels> ImageInspector::levelsFor(const std::vector<Image>& images,
                                                const std::optional<Bands>& bands) const
{
    std::optional<ValueRange> all;
    for (const Image& image : images) {
        if (const std::optional<ValueRange> range = of(image.file).rangeUnder({.bands = bands}))
            all = range->joined(all.value_or(*range));
    }
    return all ? std::optional(Levels::suiting(*all)) : std::nullopt;
}

} // namespace headroom
