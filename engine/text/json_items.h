#pragma once

#include "engine/text/json.h"

namespace headroom {

/// Builds a document from the parser's events, but hands the objects of its outermost lists over
/// one by one instead of keeping them. It fills the same object again for each, because making and
/// destroying millions of them takes longer than parsing them.
class JsonItemBuilder final : public nlohmann::json_sax<Json> {
public:
    using Taker = std::function<void(const std::string& key, const Json& item)>;

    explicit JsonItemBuilder(Taker take) : m_take(std::move(take)) {}

    Json& document() { return m_document; }
    /// Why the text is no JSON, if it is not.
    const std::string& error() const { return m_error; }

    bool null() override { return put(nullptr); }
    bool boolean(bool value) override { return put(value); }
    bool number_integer(number_integer_t value) override { return put(value); }
    bool number_unsigned(number_unsigned_t value) override { return put(value); }
    bool number_float(number_float_t value, const string_t& /*text*/) override
    {
        return put(value);
    }
    bool string(string_t& value) override { return put(value); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override;
    bool key(string_t& name) override;
    bool end_object() override;
    bool start_array(std::size_t /*size*/) override;
    bool end_array() override;
    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const Json::exception& exception) override;

private:
    /// Where the next value goes.
    Json& place();
    bool put(Json value);

    Taker m_take;
    Json m_document;
    Json m_item = Json::object();
    std::vector<Json*> m_open;
    Json* m_member = nullptr; ///< That of the latest key.
    std::vector<const Json*>
        m_filled; ///< The members of `m_item` that are not left over from the one before.
    std::string m_list;
    std::string m_error;
};

} // namespace headroom
