#pragma once

#include "engine/core/error.h"
#include "engine/core/units.h"

#include <cstdint>
#include <fstream>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace headroom {

using Metadata = std::map<std::string, std::string>;

struct TensorLayout {
    std::string type; ///< As the format spells it: "F32", "BF16", "I64".
    std::vector<std::int64_t> shape;
};

/// Reads a safetensors file a tensor at a time. The whole header is checked on opening.
class SafetensorsReader {
public:
    explicit SafetensorsReader(Path file);

    const Path& path() const { return m_path; }
    const Metadata& metadata() const { return m_metadata; }
    std::vector<std::string> names() const;
    bool contains(const std::string& name) const { return m_entries.contains(name); }
    const TensorLayout& layout(const std::string& name) const { return entry(name).layout; }

    /// Fills `destination`, which must be as large as the tensor, with its row-major data.
    void read(const std::string& name, std::span<char> destination);

    /// If the file has a checksum, reads all of it and throws unless that holds.
    void verify();

private:
    struct Entry {
        TensorLayout layout;
        Bytes begin = 0;
        Bytes end = 0;
    };

    void readHeader();
    void requireGapFree(Bytes dataBytes) const;
    const Entry& entry(const std::string& name) const;

    Path m_path;
    std::ifstream m_input;
    Bytes m_dataStart = 0;
    Metadata m_metadata;
    std::map<std::string, Entry> m_entries;
};

/// The error, if the file is not whole or fails its checksum. One that cannot be opened throws.
std::optional<Error> damageOf(const Path& file);

/// `Crc32` adds the metadata `crc32`: that of all after the header's length, with its own eight
/// digits as zeros.
enum class Checksum { None, Crc32 };

/// Writes a safetensors file atomically. `dataOf` is asked for one tensor at a time, and its
/// answer need only last until the next call, so saving never doubles the memory in use.
void writeSafetensors(const Path& file, const std::map<std::string, TensorLayout>& tensors,
                      const Metadata& metadata,
                      const std::function<std::span<const char>(const std::string&)>& dataOf,
                      Checksum checksum = Checksum::None);

} // namespace headroom
