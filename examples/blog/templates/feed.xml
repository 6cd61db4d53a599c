<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>BloggyAppy</title>
  <id>http://{{host}}/feed.atom</id>
  <link rel="self" href="/feed.atom"/>
  <link href="/"/>
  <updated>{{datetime}}</updated>
  {{#posts}}
  <entry>
    <title>{{title}}</title>
    <id>urn:uuid:{{id}}</id>
    <link href="{{link}}"/>
    <published>{{datetime}}</published>
    <updated>{{datetime}}</updated>
    <author><name>{{author}}{{^author}}Anonymous{{/author}}</name></author>
    {{#tags}}<category term="{{name}}"/>{{/tags}}
    <summary>{{excerpt}}</summary>
    <content type="html">{{html}}</content>
  </entry>
  {{/posts}}
</feed>
