const goods = json('{"Apple": 1.2, "Pear": 2.5, "Plum": 1.2}');
const names = Object.keys(goods).filter((name) => goods[name] < Number(LIMIT));
output.shop = { names, summary: `${names.length} under ${LIMIT}` };
