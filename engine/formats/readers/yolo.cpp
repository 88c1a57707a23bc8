#include "engine/formats/readers/yolo_rows.h"
#include "engine/formats/stated_values.h"
#include "engine/system/parallel.h"

namespace headroom {
namespace {

/// Commas separate the columns only if spaces do not; otherwise they are decimal commas.
std::optional<std::vector<double>> numbersOf(const std::string& row)
{
    std::vector<std::string> words = split(row, " \t;");
    if (words.size() == 1 || row.find(", ") != std::string::npos)
        words = split(row, " \t,");
    std::vector<double> numbers;
    for (const std::string& word : words) {
        const std::optional<double> number = parseNumber(word);
        if (!number)
            return std::nullopt;
        numbers.push_back(*number);
    }
    return numbers.size() >= 5 ? std::optional(numbers) : std::nullopt;
}

bool hasRows(const Path& /*file*/, std::string_view start)
{
    return std::ranges::any_of(lines(start),
                               [](const std::string& row) { return numbersOf(row).has_value(); });
}

/// One label file as numbers. What they mean takes all files to decide.
struct YoloFile {
    struct Line {
        std::size_t number = 0;
        std::vector<double> values; ///< Empty if it is no row.
        bool isMeantAsObject = true;
    };

    std::vector<Line> lines;
    std::optional<Error> error;

    static YoloFile read(const ImportSource& source, const Path& file)
    try {
        YoloFile parsed;
        for (std::size_t number = 1; const std::string& row : headroom::lines(source.text(file))) {
            if (std::optional<std::vector<double>> values = numbersOf(row))
                parsed.lines.push_back({number, std::move(*values)});
            else if (!row.empty() && !row.starts_with('#'))
                parsed.lines.push_back({number, {}, looksLikeAnObject(row)});
            ++number;
        }
        return parsed;
    } catch (const Error& failure) {
        return {{}, failure};
    }
};

bool isFiniteRow(const std::vector<double>& values)
{
    return !values.empty() &&
           std::ranges::all_of(values, [](double number) { return std::isfinite(number); });
}

std::optional<std::size_t> classIndexOf(double stated)
{
    return stated == std::floor(stated) && stated >= 0 && stated < mostYoloClasses
               ? std::optional(static_cast<std::size_t>(stated))
               : std::nullopt;
}

class YoloReader {
public:
    YoloReader(const ReadingContext& context, ParsedLabels& shared)
        : m_source(context.source), m_schemes(context.source, shared)
    {
        std::vector<YoloFile> parsed(context.files.size());
        forEachInParallel(parsed.size(), "Reading labels", context.monitor, [&](std::size_t index) {
            parsed[index] = YoloFile::read(m_source, context.files[index]);
        });
        std::map<const YoloScheme*, std::vector<std::vector<YoloRow>>> rows;
        std::map<const YoloScheme*, std::set<std::size_t>> used;
        for (auto content = parsed.begin(); const Path& file : context.files) {
            const YoloScheme* scheme = &m_schemes.of(file);
            std::vector<YoloRow>& own = rows[scheme].emplace_back();
            for (const YoloFile::Line& line : (m_files[file] = std::move(*content++)).lines) {
                if (const auto index = isFiniteRow(line.values) ? classIndexOf(line.values.front())
                                                                : std::nullopt) {
                    own.push_back(YoloRow(line.values).subspan(1));
                    used[scheme].insert(*index);
                }
            }
        }
        for (YoloScheme& scheme : m_schemes.all()) {
            const Path& about = scheme.list.file;
            const YoloRowFormat& format = m_formats[&scheme] = YoloRowFormat::of(
                rows[&scheme], scheme, m_source.hints().rows, context.files.front());
            if (!format.remark.empty())
                shared.problems.push_back(
                    {Problem::Kind::Interpretation, about,
                     std::format("going by their values, the rows of the label files were read as "
                                 "{}; if they are something else, import again and choose what the "
                                 "rows hold (--rows NAME --existing replace)",
                                 format.remark)});
            fitClassList(scheme.list, used[&scheme], shared.problems);
            if (&scheme == &m_schemes.all().front() || !used[&scheme].empty())
                shared.classLists.push_back(scheme.list);
        }
    }

    void read(const Path& file, ParsedLabels& labels)
    {
        const YoloFile parsed = std::move(m_files.at(file));
        if (parsed.error)
            throw Error(*parsed.error);
        ParsedImage image{.labelFile = file,
                          .names = {toUtf8(file.stem())},
                          .split = m_source.splitByFolder(file),
                          .units = ParsedImage::Units::Shares};
        const YoloScheme& scheme = m_schemes.of(file);
        for (const YoloFile::Line& line : parsed.lines) {
            Remark remark{.hidesAnObject = line.isMeantAsObject};
            if (const std::string fault = readLine(line.values, scheme, image, remark.where);
                !fault.empty()) {
                remark.message = std::format("line {} {}", line.number, fault);
                image.remarks.push_back(std::move(remark));
            }
        }
        if (image.objects.empty() && !image.remarks.empty()) {
            if (std::ranges::all_of(parsed.lines,
                                    [](const YoloFile::Line& line) { return line.values.empty(); }))
                throw unknownFormat(
                    file, "none of its lines is a class's number followed by four or more numbers");
            throw badInput("this file has no usable YOLO row, as " + image.remarks.front().message,
                           file);
        }
        for (Remark& remark : image.remarks)
            remark.message += ", and was left out";
        labels.images.push_back(std::move(image));
    }

private:
    /// Returns what is wrong with the line, or nothing.
    std::string readLine(const std::vector<double>& values, const YoloScheme& scheme,
                         ParsedImage& image, std::optional<Box>& where) const
    {
        if (!isFiniteRow(values))
            return values.empty() ? "is not a class followed by four or more numbers"
                                  : "holds NaN or infinity";
        std::optional<ParsedObject> object =
            m_formats.at(&scheme).objectIn(YoloRow(values).subspan(1));
        if (!object)
            return std::format("has {} numbers, which does not fit the {} of kpt_shape",
                               values.size(), counted(scheme.keypoints, "keypoint"));
        Shape& shape = object->annotation.shape;
        const bool isInShares = shape.box.right() <= 2 && shape.box.bottom() <= 2;
        const std::size_t index = classIndexOf(values.front()).value_or(mostYoloClasses);
        if (index >= scheme.list.classes.size() || scheme.list.classes[index].name.empty()) {
            where = isInShares ? std::optional(shape.box) : std::nullopt;
            return std::format("has the unknown class {}", values.front());
        }
        if (!isInShares && m_source.hints().coordinates != "pixels")
            return "has coordinates that are not normalised to the range 0 to 1 (--coordinates "
                   "pixels)";
        const ObjectClass& objectClass = scheme.list.classes[index];
        object->className = objectClass.name;
        // All rows are as long as those of the class with the most keypoints.
        if (std::vector<Keypoint> keypoints = shape.keypoints();
            !keypoints.empty() && !objectClass.skeleton.names.empty()) {
            while (keypoints.size() > objectClass.skeleton.names.size() &&
                   keypoints.back().visibility == 0)
                keypoints.pop_back();
            shape = {shape.box, {.keypoints = std::move(keypoints)}};
            object->skeleton = std::make_shared<const Skeleton>(objectClass.skeleton);
        }
        image.objects.push_back(std::move(*object));
        return {};
    }

    const ImportSource& m_source;
    YoloSchemes m_schemes;
    std::map<const YoloScheme*, YoloRowFormat> m_formats;
    std::unordered_map<Path, YoloFile> m_files;
};

LabelFormat::FileReader yoloReaderFor(const ReadingContext& context, ParsedLabels& shared)
{
    return std::bind_front(&YoloReader::read, std::make_shared<YoloReader>(context, shared));
}

std::optional<std::vector<Path>> yoloFilesDescribedBy(const ImportSource& source)
{
    std::vector<Path> files = filesMeantBy(source);
    if (source.isFolder() || files == source.files())
        return std::nullopt;
    std::erase_if(files, [](const Path& file) { return !hasExtension(file, ".txt"); });
    return files;
}

} // namespace

LabelFormat yoloFormat()
{
    return {.name = "yolo",
            .title = "YOLO",
            .extensions = {".txt"},
            .hasFilePerImage = true,
            .recognises = hasRows,
            .readerFor = yoloReaderFor,
            .isDefaultForExtension = true,
            .isCompanion = listsYoloClasses,
            .filesDescribedBy = yoloFilesDescribedBy};
}

} // namespace headroom
