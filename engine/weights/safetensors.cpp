#include "engine/weights/safetensors.h"

#include "engine/system/files.h"
#include "engine/text/json.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <limits>

namespace headroom {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

using LengthField = std::array<char, 8>;
constexpr Bytes lengthBytes = sizeof(LengthField);
constexpr Bytes maxHeaderBytes = 100'000'000;

constexpr const char* checksumKey = "crc32";
constexpr const char* blankChecksum = "00000000";

struct Damage : Error {
    Damage(std::string cause, const Path& file) : Error(Kind::BadInput, std::move(cause), file) {}
};

Damage notSafetensors(const std::string& why, const Path& file)
{
    return {std::format("this is not a valid safetensors file ({})", why), file};
}

class Crc32 {
public:
    void add(std::span<const char> bytes)
    {
        if (!bytes.empty()) // A null pointer would start the sum anew.
            m_value = crc32_z(m_value, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    }

    std::string digits() const { return std::format("{:08x}", m_value); }

private:
    uLong m_value = 0;
};

/// False if the header does not hold the checksum `from` as `writeSafetensors` spells it.
bool replaceChecksum(std::string& header, const std::string& from, const std::string& to)
{
    const std::string key = std::format(R"("{}":")", checksumKey);
    const std::size_t at = header.find(key + from);
    if (at != std::string::npos)
        header.replace(at + key.size(), from.size(), to);
    return at != std::string::npos;
}

Bytes elementBytes(const std::string& type)
{
    static const std::map<std::string, Bytes> sizes{
        {"BOOL", 1}, {"U8", 1},  {"I8", 1},  {"F8_E4M3", 1}, {"F8_E5M2", 1},
        {"U16", 2},  {"I16", 2}, {"F16", 2}, {"BF16", 2},    {"U32", 4},
        {"I32", 4},  {"F32", 4}, {"U64", 8}, {"I64", 8},     {"F64", 8}};
    const auto found = sizes.find(type);
    return found == sizes.end() ? -1 : found->second;
}

/// Negative for an unknown type or an impossible shape.
Bytes byteCount(const TensorLayout& layout)
{
    Bytes count = elementBytes(layout.type);
    for (const std::int64_t length : layout.shape) {
        if (count < 0 || length < 0 ||
            (length > 0 && count > std::numeric_limits<Bytes>::max() / length))
            return -1;
        count *= length;
    }
    return count;
}

} // namespace

SafetensorsReader::SafetensorsReader(Path file) : m_path(std::move(file))
{
    requireFile(m_path);
    m_input.open(m_path, std::ios::binary);
    if (!m_input)
        throw badInput("cannot open this file", m_path, "check its permissions");
    try {
        readHeader();
    } catch (const Json::exception&) {
        throw notSafetensors("its header is malformed", m_path);
    }
}

void SafetensorsReader::readHeader()
{
    // The size comes from the open stream: a training run may rename a new file into place.
    const Bytes fileBytes = m_input.seekg(0, std::ios::end).tellg();
    LengthField field{};
    m_input.seekg(0).read(field.data(), lengthBytes);
    if (std::string_view(field.data(), 4) == "PK\3\4")
        throw badInput("this is a zip or a PyTorch pickle, which only Python can load", m_path,
                       "use the model's .safetensors file");
    const auto headerBytes = std::bit_cast<Bytes>(field);
    if (!m_input || headerBytes < 2 ||
        headerBytes > std::min(maxHeaderBytes, fileBytes - lengthBytes))
        throw notSafetensors("it has no header", m_path);

    std::string text(static_cast<std::size_t>(headerBytes), '\0');
    m_input.read(text.data(), headerBytes);
    m_dataStart = lengthBytes + headerBytes;
    const Json header = [&] {
        try {
            return parseJson(text, m_path);
        } catch (const Error&) {
            throw notSafetensors("its header is malformed", m_path);
        }
    }();
    for (const auto& [name, value] : header.get_ref<const Json::object_t&>()) {
        if (name == "__metadata__") {
            value.get_to(m_metadata);
            continue;
        }
        Entry parsed;
        value.at("dtype").get_to(parsed.layout.type);
        value.at("shape").get_to(parsed.layout.shape);
        value.at("data_offsets").at(0).get_to(parsed.begin);
        value.at("data_offsets").at(1).get_to(parsed.end);
        if (parsed.begin < 0 || parsed.end < parsed.begin ||
            parsed.end - parsed.begin != byteCount(parsed.layout))
            throw notSafetensors(std::format("'{}' has an impossible type or size", name), m_path);
        m_entries.emplace(name, std::move(parsed));
    }
    requireGapFree(fileBytes - m_dataStart);
}

void SafetensorsReader::requireGapFree(Bytes dataBytes) const
{
    std::vector<std::pair<Bytes, Bytes>> ranges;
    ranges.reserve(m_entries.size());
    for (const auto& [name, tensor] : m_entries)
        ranges.emplace_back(tensor.begin, tensor.end);
    std::ranges::sort(ranges);
    Bytes covered = 0;
    for (const auto& [begin, end] : ranges) {
        if (begin != covered)
            throw notSafetensors("its tensors overlap or leave gaps", m_path);
        covered = end;
    }
    if (covered != dataBytes)
        throw notSafetensors(
            std::format("it has {} bytes of data instead of {}", dataBytes, covered), m_path);
}

std::vector<std::string> SafetensorsReader::names() const
{
    std::vector<std::string> result;
    result.reserve(m_entries.size());
    for (const auto& [name, tensor] : m_entries)
        result.push_back(name);
    return result;
}

const SafetensorsReader::Entry& SafetensorsReader::entry(const std::string& name) const
{
    const auto found = m_entries.find(name);
    if (found == m_entries.end())
        throw badInput(std::format("the tensor '{}' is missing", name), m_path);
    return found->second;
}

void SafetensorsReader::read(const std::string& name, std::span<char> destination)
{
    const Entry& tensor = entry(name);
    if (std::ssize(destination) != tensor.end - tensor.begin ||
        !m_input.seekg(m_dataStart + tensor.begin)
             .read(destination.data(), std::ssize(destination)))
        throw failure(std::format("cannot read the tensor '{}'", name), m_path);
}

void SafetensorsReader::verify()
{
    const auto stored = m_metadata.find(checksumKey);
    if (stored == m_metadata.end())
        return;
    std::string bytes(static_cast<std::size_t>(m_dataStart - lengthBytes), '\0');
    m_input.seekg(lengthBytes).read(bytes.data(), std::ssize(bytes));
    Crc32 sum;
    if (replaceChecksum(bytes, stored->second, blankChecksum)) {
        sum.add(bytes);
        for (bytes.resize(mebibyte / 4);
             m_input.read(bytes.data(), std::ssize(bytes)).gcount() > 0;)
            sum.add({bytes.data(), static_cast<std::size_t>(m_input.gcount())});
    }
    if (m_input.bad())
        throw failure("cannot read this file", m_path);
    m_input.clear();
    if (sum.digits() != stored->second)
        throw Damage("this file is damaged, as it fails its checksum", m_path);
}

std::optional<Error> damageOf(const Path& file)
try {
    SafetensorsReader reader(file);
    reader.verify();
    return std::nullopt;
} catch (const Damage& damage) {
    return badInput(damage.cause(), damage.file());
}

void writeSafetensors(const Path& file, const std::map<std::string, TensorLayout>& tensors,
                      const Metadata& metadata,
                      const std::function<std::span<const char>(const std::string&)>& dataOf,
                      Checksum checksum)
{
    Json header{{"__metadata__", metadata}};
    if (checksum == Checksum::Crc32)
        header["__metadata__"][checksumKey] = blankChecksum;
    Bytes offset = 0;
    for (const auto& [name, layout] : tensors) {
        const Bytes end = offset + byteCount(layout);
        header[name] = {
            {"dtype", layout.type}, {"shape", layout.shape}, {"data_offsets", {offset, end}}};
        offset = end;
    }
    std::string text = toText(header);
    // Readers that map the file want aligned data.
    text.resize((text.size() + 7) / 8 * 8, ' ');

    AtomicFile output(file);
    const auto field = std::bit_cast<LengthField>(Bytes{std::ssize(text)});
    const std::string length(field.begin(), field.end());
    output.write(length + text);
    Crc32 sum;
    sum.add(text);
    for (const auto& [name, layout] : tensors) {
        const std::span<const char> data = dataOf(name);
        if (std::ssize(data) != byteCount(layout))
            throw failure(std::format("the data of '{}' does not match its shape", name), file);
        output.write({data.data(), data.size()});
        sum.add(data);
    }
    if (checksum == Checksum::Crc32 && replaceChecksum(text, blankChecksum, sum.digits()))
        output.rewriteStart(length + text);
    output.commit();
}

} // namespace headroom
