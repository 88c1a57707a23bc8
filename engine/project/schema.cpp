#include "engine/project/schema.h"

#include "engine/core/error.h"
#include "engine/text/text.h"

#include <array>
#include <format>
#include <span>

namespace headroom {
namespace {

constexpr std::int64_t applicationId = 0x48445231; // "HDR1"

/// Entry N takes a project from version N to N + 1. Released entries never change.
constexpr std::array migrations{R"sql(
    CREATE TABLE classes (
        id   INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE
    );
    CREATE TABLE images (
        id       INTEGER PRIMARY KEY AUTOINCREMENT,
        file     TEXT NOT NULL UNIQUE,
        width    INTEGER NOT NULL CHECK (width > 0),
        height   INTEGER NOT NULL CHECK (height > 0),
        split    TEXT NOT NULL CHECK (split IN ('none', 'train', 'val', 'test')),
        labelled INTEGER NOT NULL
    );
    CREATE TABLE annotations (
        id        INTEGER PRIMARY KEY AUTOINCREMENT,
        image_id  INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
        class_id  INTEGER NOT NULL REFERENCES classes,
        x         REAL NOT NULL,
        y         REAL NOT NULL,
        width     REAL NOT NULL CHECK (width > 0),
        height    REAL NOT NULL CHECK (height > 0),
        crowd     INTEGER NOT NULL,
        difficult INTEGER NOT NULL,
        parts     TEXT
    );
    CREATE INDEX annotations_by_image ON annotations (image_id);
    CREATE TABLE import_problems (
        file    TEXT NOT NULL,
        message TEXT NOT NULL,
        UNIQUE (file, message)
    );
)sql",
                                R"sql(
    ALTER TABLE classes ADD COLUMN colour INTEGER;
    ALTER TABLE images ADD COLUMN reviewed INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE images ADD COLUMN proposals TEXT;
)sql",
                                R"sql(
    CREATE TABLE levels (
        black REAL NOT NULL,
        white REAL NOT NULL CHECK (white > black)
    );
)sql",
                                R"sql(
    ALTER TABLE classes ADD COLUMN absorbed TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE images ADD COLUMN ignored TEXT;
    ALTER TABLE images ADD COLUMN fingerprint TEXT;
    ALTER TABLE images ADD COLUMN group_id INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE identity (id TEXT NOT NULL);
    INSERT INTO identity VALUES (lower(hex(randomblob(16))));
)sql"};

std::size_t versionOf(Database& database)
{
    const auto version = static_cast<int>(database.integer("PRAGMA user_version"));
    if (version == 0 && database.integer("SELECT count(*) FROM sqlite_master") == 0)
        throw damagedStore(database.file(), "it is empty");
    if (version < 1 || database.integer("PRAGMA application_id") != applicationId)
        throw badInput("this database is not a Headroom project", database.file());
    requireKnownVersion(version, static_cast<int>(migrations.size()), database.file());
    return static_cast<std::size_t>(version);
}

void migrateFrom(std::size_t version, Database& database)
{
    for (const char* script : std::span(migrations).subspan(version)) {
        for (const std::string& statement : split(script, ";"))
            database.run(statement);
    }
    database.run(std::format("PRAGMA application_id = {}", applicationId));
    database.run(std::format("PRAGMA user_version = {}", migrations.size()));
}

} // namespace

void createSchema(Database& database)
{
    database.write([&] { migrateFrom(0, database); });
}

bool migrate(Database& database)
{
    bool current = false;
    database.read([&] { current = versionOf(database) == migrations.size(); });
    // Read again under the lock: another program may have got here first.
    if (!current)
        database.write([&] { migrateFrom(versionOf(database), database); });
    return !current;
}

} // namespace headroom
