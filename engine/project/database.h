#pragma once

#include "engine/core/error.h"

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <variant>

class QSqlQuery;

namespace headroom {

/// A prepared statement. It must not outlive its database.
class Statement {
public:
    using Value = std::variant<std::int64_t, double, std::string>;

    Statement(std::unique_ptr<QSqlQuery> query, Path file);
    Statement(Statement&& other) noexcept;
    ~Statement();

    void run(std::initializer_list<Value> values = {});
    std::int64_t insertedId() const;

    /// Steps to the next row of the result, if there is one.
    bool next();
    std::int64_t integer(int column) const;
    double real(int column) const;
    std::string text(int column) const;

private:
    std::unique_ptr<QSqlQuery> m_query;
    Path m_file;
};

/// For a store that is no whole database.
Error damagedStore(const Path& file, const std::string& detail);

/// An SQLite connection that throws on every error. It belongs to the thread that opened it.
class Database {
public:
    explicit Database(Path file);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database();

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
    std::string m_connection;
};

} // namespace headroom
