#include "engine/formats/archive.h"

#include "engine/formats/source.h"
#include "engine/system/files.h"
#include "engine/system/write_error.h"
#include "engine/text/text.h"

#include <zip.h>

#include <fstream>
#include <memory>
#include <utility>

namespace headroom {

namespace {

constexpr zip_int64_t mostEntries = 5'000'000;
constexpr Bytes mostExpansion = 100;
constexpr std::size_t deepestFolder = 100;

/// Empty for a name that would lead out of the folder, or onto a drive or a stream.
std::optional<Path> safePathOf(std::string_view name)
{
    const std::vector<std::string> pieces = split(name, "/\\");
    Path path;
    for (const std::string& piece : pieces) {
        const Path part = pathFromUtf8(piece);
        const bool namesDrive = piece.size() == 2 && piece.ends_with(':');
        const bool namesStream = Path::preferred_separator != '/' && contains(piece, ":");
        if (piece != "." &&
            (piece.find_first_not_of(". ") == std::string::npos || namesDrive || namesStream))
            return std::nullopt;
        path /= part;
    }
    return pieces.empty() || pieces.size() > deepestFolder ? std::nullopt
                                                           : std::optional(path.lexically_normal());
}

class Archive {
public:
    Archive(Path file, std::string legacyEncoding)
        : m_file(std::move(file)), m_encoding(std::move(legacyEncoding))
    {
        int code = 0;
        m_zip.reset(zip_open(toUtf8(m_file).c_str(), ZIP_RDONLY, &code));
        if (m_zip)
            return;
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        const std::string cause = caseFolded(zip_error_strerror(&error));
        zip_error_fini(&error);
        throw badInput(std::format("cannot open this as a zip ({})", cause), m_file,
                       "if its download was interrupted, download it again");
    }

    std::vector<zip_stat_t> entries(const Path& folder) const
    {
        const zip_int64_t count = zip_get_num_entries(m_zip.get(), 0);
        if (count > mostEntries)
            throw badInput(
                std::format("this zip has {} entries, over the limit of {}", count, mostEntries),
                m_file);
        const Bytes limit = gibibyte + mostExpansion * static_cast<Bytes>(fs::file_size(m_file));
        std::vector<zip_stat_t> all(static_cast<std::size_t>(count));
        Bytes total = 0;
        for (std::size_t index = 0; index < all.size(); ++index) {
            zip_stat_init(&all[index]);
            zip_stat_index(m_zip.get(), index, 0, &all[index]);
            if (std::cmp_greater(all[index].size, limit - total))
                throw badInput(std::format("this zip would expand to more than the limit of {}",
                                           formatBytes(limit)),
                               m_file, "if you trust it, unpack it yourself");
            total += static_cast<Bytes>(all[index].size);
        }
        if (std::error_code unknown; std::cmp_greater(total, fs::space(folder, unknown).available))
            throw Error(
                Error::Kind::DiskFull,
                std::format(
                    "unpacking this zip needs {}, which is more than is free on the project's disk",
                    formatBytes(total)),
                m_file);
        return all;
    }

    void unpack(const zip_stat_t& entry, const Path& folder) const
    {
        const std::string name = nameOf(entry);
        if (name.ends_with('/') || name.ends_with('\\'))
            return;
        const auto leftOut = [&](std::string_view why) {
            return badInput(std::format("left out '{}' ({})", name, why), m_file);
        };
        const std::optional<Path> path = safePathOf(name);
        if (!path)
            throw leftOut("its path points outside the archive");
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> input(
            zip_fopen_index(m_zip.get(), entry.index, 0), zip_fclose);
        if (!input)
            throw leftOut(caseFolded(zip_strerror(m_zip.get())));

        const Path target = folder / *path;
        std::error_code error;
        fs::create_directories(target.parent_path(), error);
        if (fs::exists(target, error))
            throw leftOut("another entry has that name");
        std::ofstream output(target, std::ios::binary);
        if (!output && isDiskFull({errno, std::generic_category()}))
            throw cannotWrite(target);
        if (!output)
            throw leftOut("a file with that name cannot be created");
        if (!copy(*input, entry.size, output, target)) {
            output.close();
            fs::remove(target, error);
            throw leftOut("it is damaged");
        }
        if (!output.flush())
            throw cannotWrite(target);
    }

private:
    std::string nameOf(const zip_stat_t& entry) const
    {
        const char* raw = zip_get_name(m_zip.get(), entry.index, ZIP_FL_ENC_RAW);
        if (!raw || !entry.name)
            return {};
        return m_encoding.empty() || decoded(raw, "UTF-8")
                   ? entry.name
                   : decoded(raw, m_encoding).value_or(entry.name);
    }

    /// False unless the entry is as long as it claims, and has its checksum.
    static bool copy(zip_file_t& input, zip_uint64_t left, std::ostream& output, const Path& target)
    {
        std::vector<char> buffer(std::min<zip_uint64_t>(left + 1, mebibyte));
        for (;;) {
            const zip_int64_t count = zip_fread(&input, buffer.data(), buffer.size());
            if (count <= 0 || std::cmp_greater(count, left))
                return count == 0 && left == 0;
            if (!output.write(buffer.data(), count))
                throw cannotWrite(target);
            left -= static_cast<zip_uint64_t>(count);
        }
    }

    Path m_file;
    std::string m_encoding;
    std::unique_ptr<zip_t, decltype(&zip_discard)> m_zip{nullptr, zip_discard};
};

} // namespace

bool isZip(const Path& file)
{
    std::error_code ignored;
    return hasExtension(file, ".zip") && fs::is_regular_file(file, ignored);
}

std::vector<Problem> unpackZip(const Path& file, const Path& folder,
                               const std::string& legacyEncoding, const Monitor& monitor)
{
    const Archive archive(file, legacyEncoding);
    createFolder(folder);
    const std::vector<zip_stat_t> entries = archive.entries(folder);
    std::vector<Problem> problems =
        forEachReporting(entries, "Unpacking", monitor, Problem::Kind::UnreadFile,
                         [&](const zip_stat_t& entry) { archive.unpack(entry, folder); });
    if (!problems.empty() && filesBelow(folder).empty())
        throw badInput(problems.front().message, file);
    return problems;
}

} // namespace headroom
