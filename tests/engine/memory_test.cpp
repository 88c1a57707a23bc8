#include "engine/allocator/page_pool.h"
#include "engine/core/random.h"
#include "engine/planning/cards.h"
#include "engine/system/control_group.h"
#include "engine/text/text.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

#include <cstring>

using namespace headroom;
using namespace headroom::test;

class MemoryTest : public QObject {
    Q_OBJECT

private slots:
    void sizesAreReadAsTyped()
    {
        QCOMPARE(parseBytes("2GiB"), 2 * gibibyte);
        QCOMPARE(parseBytes("1.5GB"), 1'500'000'000);
        QCOMPARE(parseBytes("2131 mb"), 2'131'000'000);
        for (const char* text : {"", "4", "-1GiB", "GiB", "2 bananas", "1e99GB"})
            QVERIFY2(!parseBytes(text), text);
    }

    void aPoolHoldsNoMoreThanWasEverInUse()
    {
        QVERIFY(holdsForAllSeeds(
            [](int seed) {
                Random random{seed};
                PagePool pool;
                std::vector<std::span<char>> blocks;
                Bytes most = 0;
                for (char turn = 0; turn < 120; ++turn) {
                    if (!blocks.empty() && random.chance(0.45)) {
                        std::swap(blocks[random.index(blocks.size())], blocks.back());
                        RC_ASSERT(blocks.back().front() == blocks.back().back());
                        pool.free(blocks.back().data());
                        blocks.pop_back();
                    } else {
                        const std::size_t size = pageSize * (1 + random.index(40));
                        blocks.emplace_back(
                            static_cast<char*>(pool.allocate(static_cast<Bytes>(size))), size);
                        std::memset(blocks.back().data(), turn, size);
                    }
                    most = std::max(most, pool.allocated());
                    RC_ASSERT(pool.resident() <= most);
                }
                pool.trim();
                RC_ASSERT(pool.resident() == pool.allocated());
            },
            30));
    }

    void aPoolKeepsTheProcessUnderItsLimit()
    {
        PagePool pool;
        const Bytes before = residentBytes();
        pool.setProcessLimit(before + 50 * mebibyte);
        void* block = pool.allocate(40 * mebibyte);
        QVERIFY(block && !pool.allocate(20 * mebibyte));
        QCOMPARE_GE(peakResidentBytes(), before + 39 * mebibyte);
        pool.free(block);
        QVERIFY(pool.allocate(45 * mebibyte));
        QCOMPARE_LE(residentBytes(), before + 50 * mebibyte);
    }

    void theTightestContainerLimitCounts()
    {
        const Scratch scratch;
        scratch.write("groups/a/memory.max", "1000\n");
        scratch.write("groups/a/memory.stat", "anon 300\nfile 600\nshmem 100\n");
        scratch.write("groups/a/b/memory.max", "max\n");
        scratch.write("groups/memory/memory.limit_in_bytes", "2000\n");
        scratch.write("groups/memory/memory.stat", "rss 1\ntotal_rss 500\n");
        const auto availableIn = [&](const char* membership) {
            return withinControlGroups({9000, 8000}, scratch.write("cgroup", membership),
                                       scratch / "groups")
                .available;
        };
        QCOMPARE(availableIn("0::/a/b\n"), 600);
        QCOMPARE(availableIn("5:cpu:/x\n4:memory:/docker/x\n"), 1500);
        QCOMPARE(availableIn("0::/\n"), 8000);
    }

    void cardsAreNumberedAsCudaNumbersThem()
    {
        const std::vector<Card> all{{"a", "GPU-111"}, {"b", "GPU-222"}, {"c", "GPU-333"}};
        const auto names = [&](const std::optional<std::string>& visible) {
            std::string text;
            for (const Card& card : visibleCards(all, visible))
                text += card.name;
            return text;
        };
        QCOMPARE(names(std::nullopt), "abc");
        QCOMPARE(names("2,GPU-1"), "ca");
        QCOMPARE(names("1,-1,0"), "b");
        QCOMPARE(names(""), "");
    }
};

QTEST_GUILESS_MAIN(MemoryTest)
#include "memory_test.moc"
