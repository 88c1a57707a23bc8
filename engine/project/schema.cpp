#include "engine/project/schema.h"

#include "engine/core/error.h"
#include "engine/text/text.h"

#include <array>
#include <format>
#include <span>
#include <utility>

namespace headroom {
namespace {

constexpr std::int64_t applicationId = 0x48445231; // "HDR1"

/// That of the first release. A new project starts from its schema too, and is migrated like any
/// other.
constexpr std::size_t firstVersion = 3;

constexpr const char* firstSchema = R"sql(
CREATE TABLE classes (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    name   TEXT NOT NULL UNIQUE,
    colour INTEGER
);
CREATE TABLE images (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    file      TEXT NOT NULL UNIQUE,
    width     INTEGER NOT NULL CHECK (width > 0),
    height    INTEGER NOT NULL CHECK (height > 0),
    split     TEXT NOT NULL CHECK (split IN ('none', 'train', 'val', 'test')),
    labelled  INTEGER NOT NULL,
    reviewed  INTEGER NOT NULL DEFAULT 0,
    proposals TEXT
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
CREATE TABLE import_problems (
    file    TEXT NOT NULL,
    message TEXT NOT NULL,
    UNIQUE (file, message)
);
CREATE TABLE levels (
    black REAL NOT NULL,
    white REAL NOT NULL CHECK (white > black)
);
)sql";

/// Each takes a project to the next version. Released entries never change.
constexpr std::array migrations{R"sql(
ALTER TABLE classes ADD COLUMN absorbed TEXT NOT NULL DEFAULT '[]';
ALTER TABLE classes ADD COLUMN skeleton TEXT;
ALTER TABLE classes ADD COLUMN supercategory TEXT NOT NULL DEFAULT '';
ALTER TABLE classes ADD COLUMN gap_before INTEGER NOT NULL DEFAULT 0;
CREATE TABLE bands (red INTEGER NOT NULL, green INTEGER NOT NULL, blue INTEGER NOT NULL);
CREATE TABLE problems (
    kind     TEXT NOT NULL,
    file     TEXT NOT NULL,
    message  TEXT NOT NULL,
    image_id INTEGER,
    place    TEXT
);
CREATE INDEX problems_by_file ON problems (file);
CREATE INDEX problems_by_image ON problems (image_id);
INSERT INTO problems SELECT 'other', file, message, NULL, NULL FROM import_problems ORDER BY rowid;
DROP TABLE import_problems;
ALTER TABLE images RENAME COLUMN proposals TO suggestions;
ALTER TABLE images ADD COLUMN ignored TEXT;
ALTER TABLE images ADD COLUMN fingerprint TEXT;
ALTER TABLE images ADD COLUMN group_id INTEGER NOT NULL DEFAULT 0;
CREATE TABLE identity (id TEXT NOT NULL);
INSERT INTO identity VALUES (lower(hex(randomblob(16))));
ALTER TABLE annotations RENAME TO old_annotations;
CREATE TABLE annotations (
    image_id   INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
    id         INTEGER NOT NULL CHECK (id > 0),
    class_id   INTEGER NOT NULL REFERENCES classes,
    x          REAL NOT NULL,
    y          REAL NOT NULL,
    width      REAL NOT NULL CHECK (width > 0),
    height     REAL NOT NULL CHECK (height > 0),
    crowd      INTEGER NOT NULL,
    difficult  INTEGER NOT NULL,
    parts      TEXT,
    track_id   INTEGER,
    attributes TEXT,
    PRIMARY KEY (image_id, id)
) WITHOUT ROWID;
INSERT INTO annotations
    SELECT image_id, row_number() OVER (PARTITION BY image_id ORDER BY id), class_id,
           x, y, width, height, crowd, difficult, parts, NULL, NULL
    FROM old_annotations;
DROP TABLE old_annotations;
)sql",
                                R"sql(
ALTER TABLE images ADD COLUMN rejected TEXT;
)sql"};

constexpr std::size_t currentVersion = firstVersion + migrations.size();

void runScript(const char* script, Database& database)
{
    for (const std::string& statement : split(script, ";"))
        database.run(statement);
}

std::size_t versionOf(Database& database)
{
    const auto version = static_cast<int>(database.integer("PRAGMA user_version"));
    if (version == 0 && database.integer("SELECT count(*) FROM sqlite_master") == 0)
        throw damagedStore(database.file(), "it is empty");
    if (std::cmp_less(version, firstVersion) ||
        database.integer("PRAGMA application_id") != applicationId)
        throw badInput("this database is not a Headroom project", database.file());
    requireKnownVersion(version, static_cast<int>(currentVersion), database.file());
    return static_cast<std::size_t>(version);
}

void migrateFrom(std::size_t version, Database& database)
{
    for (const char* script : std::span(migrations).subspan(version - firstVersion))
        runScript(script, database);
    database.run(std::format("PRAGMA application_id = {}", applicationId));
    database.run(std::format("PRAGMA user_version = {}", currentVersion));
}

} // namespace

void createSchema(Database& database)
{
    database.write([&] {
        runScript(firstSchema, database);
        migrateFrom(firstVersion, database);
    });
}

bool migrate(Database& database)
{
    bool current = false;
    database.read([&] { current = versionOf(database) == currentVersion; });
    // Read again under the lock: another program may have got here first.
    if (!current)
        database.write([&] { migrateFrom(versionOf(database), database); });
    return !current;
}

} // namespace headroom
