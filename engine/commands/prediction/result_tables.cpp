#include "engine/commands/prediction/result_tables.h"

#include "engine/formats/csv_table.h"
#include "engine/system/files.h"
#include "engine/system/write_error.h"
#include "engine/text/phrases.h"

namespace headroom {
namespace {

class TableWriter : public ResultWriter {
public:
    TableWriter(const ResultDestination& destination, ModelDescription model)
        : m_destination(destination), m_model(std::move(model)), m_file(destination.path)
    {
    }

    void write(const FrameResult& result) override
    {
        begin();
        const Row start{toCsvCell(toUtf8(result.name)),
                        result.frame ? std::to_string(*result.frame) : "",
                        result.frame ? number(result.seconds, 3) : ""};
        if (m_destination.format == ResultFormat::CountTable) {
            m_file.append(lineOf(start, countsOf(result)));
            return;
        }
        std::string lines;
        for (std::size_t index = 0; index < result.detections.size(); ++index)
            lines += lineOf(start, objectOf(result, index));
        m_file.append(lines);
    }

    void finish() override { begin(); }

private:
    using Row = std::vector<std::string>;

    void begin()
    {
        if (m_file.isBegun())
            return;
        Row heading{"track_id", "category", "score", "x", "y", "width", "height", "area"};
        if (m_destination.format == ResultFormat::CountTable) {
            heading = m_model.classes;
            std::ranges::transform(heading, heading.begin(), toCsvCell);
        }
        // Without the byte-order mark, Excel would read the names in the system's code page.
        m_file.append("\xEF\xBB\xBF" + lineOf({"file_name", "frame", "seconds"}, heading));
    }

    std::string number(double value, int decimals) const
    {
        std::string text = std::format("{:.{}f}", value, decimals);
        std::ranges::replace(text, '.', m_destination.usesDecimalComma ? ',' : '.');
        return text;
    }

    std::string lineOf(const Row& start, const Row& rest) const
    {
        const char* separator = m_destination.usesDecimalComma ? ";" : ",";
        return join(start, separator) + separator + join(rest, separator) + "\r\n";
    }

    Row objectOf(const FrameResult& result, std::size_t index) const
    {
        const auto& [shape, label, score] = result.detections[index];
        return {result.trackIds.empty() ? "" : std::to_string(result.trackIds[index]),
                toCsvCell(m_model.classes.at(static_cast<std::size_t>(label))),
                number(score, 4),
                number(shape.box.x, 2),
                number(shape.box.y, 2),
                number(shape.box.width, 2),
                number(shape.box.height, 2),
                number(shape.area(), 1)};
    }

    /// A label map has no objects to count, so its cells hold pixels.
    Row countsOf(const FrameResult& result) const
    {
        std::vector<double> counts(m_model.classes.size());
        for (const auto& [shape, label, score] : result.detections)
            counts.at(static_cast<std::size_t>(label)) += shape.isStuff() ? shape.area() : 1;
        Row cells(counts.size());
        std::ranges::transform(counts, cells.begin(),
                               [this](double count) { return number(count, 0); });
        return cells;
    }

    ResultDestination m_destination;
    ModelDescription m_model;
    GrowingFile m_file;
};

} // namespace

void GrowingFile::append(std::string_view text)
{
    if (!isBegun()) {
        createFolder(absolutePath(m_file).parent_path());
        m_stream.open(m_file, std::ios::binary);
    }
    if (!(m_stream << text << std::flush))
        throw cannotWrite(m_file);
}

std::unique_ptr<ResultWriter> makeTableWriter(const ResultDestination& destination,
                                              const ModelDescription& model)
{
    return std::make_unique<TableWriter>(destination, model);
}

} // namespace headroom
