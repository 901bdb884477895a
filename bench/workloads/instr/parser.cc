// Expression templates, whose functions have very long names.
#include <boost/spirit/include/phoenix.hpp>
#include <boost/spirit/include/qi.hpp>
#include <list>

#include "part.h"

static std::string Formula(Random& random, int depth) {
  if (depth == 0 || random() % 4 == 0) return std::to_string(random() % 1000);
  std::string left = Formula(random, depth - 1);
  left += "+-*?"[random() % 200 ? random() % 3 : 3];
  return "(" + left + Formula(random, depth - 1) + ")";
}
template <class Container, class Number>
uint64_t Calculate(Random& random) {
  namespace qi = boost::spirit::qi;
  using qi::_1, qi::_val;
  qi::rule<typename Container::const_iterator, Number(), qi::space_type> sum,
      product, factor;
  sum = product[_val = _1] >>
        *('+' >> product[_val += _1] | '-' >> product[_val -= _1]);
  product = factor[_val = _1] >> *('*' >> factor[_val *= _1]);
  factor = qi::uint_[_val = _1] | '(' >> sum[_val = _1] >> ')' |
           '-' >> factor[_val = -_1];
  const std::string formula = Formula(random, 6);
  const Container text(formula.begin(), formula.end());
  Number value{};
  return qi::phrase_parse(text.begin(), text.end(), sum, qi::space, value) +
         (value > 0);
}
static Register cases{Calculate<std::string, double>,
                      Calculate<std::list<char>, uint64_t>};
