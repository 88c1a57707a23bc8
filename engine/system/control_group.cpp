#include "engine/system/control_group.h"

#include <algorithm>
#include <fstream>
#include <string>

namespace headroom {
namespace {

struct Dialect {
    const char* marker;
    const char* folder;
    const char* limitFile;
    /// These count what cannot be reclaimed, which leaves out the file cache.
    const char* anonymousKey;
    const char* sharedKey;
};

constexpr Dialect version1{":memory:/", "memory", "memory.limit_in_bytes", "total_rss",
                           "total_shmem"};
constexpr Dialect version2{"0::/", "", "memory.max", "anon", "shmem"};

void applyLimit(HostMemory& memory, const Path& group, const Dialect& dialect)
{
    Bytes limit = 0;
    if (!(std::ifstream(group / dialect.limitFile) >> limit))
        return;
    const Bytes used = kernelTableEntry(group / "memory.stat", dialect.anonymousKey) +
                       kernelTableEntry(group / "memory.stat", dialect.sharedKey);
    memory = {std::min(memory.total, limit),
              std::min(memory.available, std::max<Bytes>(limit - used, 0))};
}

} // namespace

std::int64_t kernelTableEntry(const Path& file, std::string_view key)
{
    std::ifstream input(file);
    std::int64_t value = 0;
    for (std::string word; input >> word;) {
        if (word == key && input >> value)
            break;
    }
    return value;
}

HostMemory withinControlGroups(HostMemory machine, const Path& membership, const Path& root)
{
    std::ifstream input(membership);
    for (std::string line; std::getline(input, line);) {
        for (const Dialect& dialect : {version1, version2}) {
            const std::size_t marker = line.find(dialect.marker);
            if (marker == std::string::npos)
                continue;
            // In a container, the root is often the process's own group, whatever the path says.
            Path group = root / dialect.folder;
            applyLimit(machine, group, dialect);
            for (const Path& name : Path(line.substr(line.find('/', marker) + 1)))
                applyLimit(machine, group /= name, dialect);
        }
    }
    return machine;
}

} // namespace headroom
