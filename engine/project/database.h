#pragma once

#include "engine/core/error.h"

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace headroom {

/// A prepared statement. It must not outlive its database.
class Statement {
public:
    using Value = std::variant<std::int64_t, double, std::string_view>;

    Statement(sqlite3_stmt* statement, Path file);

    void run(std::initializer_list<Value> values = {}) { runWith(values); }
    void runWith(std::span<const Value> values);

    /// Steps to the next row of the result, if there is one.
    bool next();
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string text(int column) const;

private:
    bool step();

    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_statement;
    Path m_file;
    /// `run` has taken the first step, whose row `next` has yet to hand out.
    bool m_hasRowAhead = false;
};

/// For a store that is no whole database.
Error damagedStore(const Path& file, const std::string& detail);

/// An SQLite connection that throws on every error. It belongs to the thread that opened it.
class Database {
public:
    explicit Database(Path file);

    const Path& file() const { return m_file; }
    Statement prepare(const std::string& sql);
    Statement run(const std::string& sql);
    /// The first column of the first row.
    std::int64_t integer(const std::string& sql);

    /// Writes one state of the database into a new file. It cannot be part of a transaction.
    void copyTo(const Path& file) { prepare("VACUUM INTO ?").run({toUtf8(file)}); }

    /// Runs `body` as one transaction, which is on disk when this returns and undone if it throws.
    void write(const std::function<void()>& body) { transact("BEGIN IMMEDIATE", body); }
    /// Runs `body` on one state of the database, whatever other programs write meanwhile.
    void read(const std::function<void()>& body) { transact("BEGIN", body); }

private:
    void transact(const std::string& begin, const std::function<void()>& body);

    Path m_file;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection;
};

} // namespace headroom
