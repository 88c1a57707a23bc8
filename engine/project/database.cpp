#include "engine/project/database.h"

#include "engine/core/overloaded.h"

#include <sqlite3.h>

#include <utility>

namespace headroom {
namespace {

Error lastErrorOf(sqlite3* connection, const Path& file)
{
    const std::string message = sqlite3_errmsg(connection);
    const std::string detail = " (" + message + ")";
    switch (sqlite3_errcode(connection)) {
    case SQLITE_BUSY:
        return failure("another program is writing to this project", file, "try again shortly");
    case SQLITE_CONSTRAINT:
        return {Error::Kind::Conflict,
                "this change violates a constraint of the project's database" + detail, file};
    case SQLITE_FULL:
        return {Error::Kind::DiskFull, "cannot write to this project" + detail, file,
                "free some space on its disk"};
    case SQLITE_CANTOPEN:
        return badInput("cannot open this project" + detail, file, "check its permissions");
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return damagedStore(file, message);
    default:
        return failure("cannot use this project" + detail, file);
    }
}

int bindValue(sqlite3_stmt* statement, int position, const Statement::Value& value)
{
    return std::visit(
        Overloaded{
            [&](std::int64_t number) { return sqlite3_bind_int64(statement, position, number); },
            [&](double number) { return sqlite3_bind_double(statement, position, number); },
            [&](std::string_view text) {
                // No data at all would be NULL rather than an empty text.
                return sqlite3_bind_text64(
                    statement, position, text.empty() ? "" : text.data(), text.size(),
                    text.empty() ? SQLITE_STATIC : SQLITE_TRANSIENT, SQLITE_UTF8);
            }},
        value);
}

} // namespace

Error damagedStore(const Path& file, const std::string& detail)
{
    return badInput(
        "this project's database is damaged (" + detail + ")", file,
        "restore the latest automatic copy of its labels, if it has one (headroom restore)");
}

Statement::Statement(sqlite3_stmt* statement, Path file)
    : m_statement(statement, sqlite3_finalize), m_file(std::move(file))
{
}

void Statement::runWith(std::span<const Value> values)
{
    sqlite3_reset(m_statement.get());
    for (int position = 1; const Value& value : values) {
        if (bindValue(m_statement.get(), position++, value) != SQLITE_OK)
            throw lastErrorOf(sqlite3_db_handle(m_statement.get()), m_file);
    }
    m_hasRowAhead = step();
}

bool Statement::step()
{
    const int result = sqlite3_step(m_statement.get());
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        throw lastErrorOf(sqlite3_db_handle(m_statement.get()), m_file);
    return result == SQLITE_ROW;
}

bool Statement::next()
{
    // A step after the last row would start the statement anew.
    return std::exchange(m_hasRowAhead, false) ||
           (sqlite3_stmt_busy(m_statement.get()) != 0 && step());
}

std::int64_t Statement::integer(int column) const
{
    return sqlite3_column_int64(m_statement.get(), column);
}

double Statement::real(int column) const
{
    return sqlite3_column_double(m_statement.get(), column);
}

std::string Statement::text(int column) const
{
    const unsigned char* text = sqlite3_column_text(m_statement.get(), column);
    return {text, text + sqlite3_column_bytes(m_statement.get(), column)};
}

Database::Database(Path file) : m_file(std::move(file)), m_connection(nullptr, sqlite3_close_v2)
{
    sqlite3* connection = nullptr;
    const int result =
        sqlite3_open_v2(toUtf8(m_file).c_str(), &connection,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    m_connection.reset(connection);
    if (result != SQLITE_OK)
        throw lastErrorOf(connection, m_file);
    sqlite3_busy_timeout(connection, 30'000);
    // The rollback journal stays: a write-ahead log does not work on network shares.
    run("PRAGMA synchronous = EXTRA");
    run("PRAGMA foreign_keys = ON");
}

Statement Database::prepare(const std::string& sql)
{
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(m_connection.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
        throw lastErrorOf(m_connection.get(), m_file);
    return {statement, m_file};
}

Statement Database::run(const std::string& sql)
{
    Statement statement = prepare(sql);
    statement.run();
    return statement;
}

std::int64_t Database::integer(const std::string& sql)
{
    Statement rows = run(sql);
    return rows.next() ? rows.integer(0) : 0;
}

void Database::transact(const std::string& begin, const std::function<void()>& body)
{
    run(begin);
    try {
        body();
        run("COMMIT");
    } catch (...) {
        // It fails only where SQLite has rolled back already.
        sqlite3_exec(m_connection.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        throw;
    }
}

} // namespace headroom
