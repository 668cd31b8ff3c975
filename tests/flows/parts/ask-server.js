// The server answers with the request's method, its X-Name header and its body.
const echo = `${SERVER}/echo`;
const answers = [
  http.get(echo, { headers: { "X-Name": "Ada" } }),
  http.post(echo, { body: "a" }),
  http.put(echo, { body: "b" }),
  http.delete(echo),
  http.request(echo, { method: "PATCH", body: "c" }),
];
output.answers = answers.map((answer) => json(answer.body).heard).join("/");
output.answers += `/${answers[0].headers["content-type"]}`;
output.missing = http.get(`${SERVER}/absent`);
